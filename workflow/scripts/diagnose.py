"""Give each example a verdict, and run the checks that build on those."""

from twotails.pipeline.check_stage import check_stage
from twotails.pipeline.stage import run_stage

main = check_stage("diagnose")


if __name__ == "__main__":
    run_stage(main)
