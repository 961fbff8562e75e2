"""The probability that each label is wrong, and the share of all labels that is."""

from twotails.pipeline.check_stage import check_stage
from twotails.pipeline.stage import run_stage

main = check_stage("weigh_labels")


if __name__ == "__main__":
    run_stage(main)
