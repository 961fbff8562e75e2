"""Find each example's nearest neighbours."""

from twotails.pipeline.check_stage import check_stage
from twotails.pipeline.stage import run_stage

main = check_stage("find_neighbours")


if __name__ == "__main__":
    run_stage(main)
