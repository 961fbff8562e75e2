"""How rare each example is within its class."""

from twotails.pipeline.check_stage import check_stage
from twotails.pipeline.stage import run_stage

main = check_stage("score_rarity")


if __name__ == "__main__":
    run_stage(main)
