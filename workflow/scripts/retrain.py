"""Train on the original and the cleaned versions of the data, and predict the test set."""

from pathlib import Path

from twotails.config.experiment import StageSettings
from twotails.evaluation.variants import make_variants
from twotails.pipeline.stage import run_stage
from twotails.store.tables.data import ASSIGNMENTS, PACKED
from twotails.store.tables.runs import RETRAINED
from twotails.store.tables.scores import VERDICTS


def main(
    settings: StageSettings,
    *,
    seed: int,
    packed: Path,
    assignments: Path,
    verdicts: Path,
    retrained: Path,
) -> None:
    if not PACKED.read(packed, ["is_test"])["is_test"].any():
        RETRAINED.write(retrained, RETRAINED.empty())
        return
    # Imported here, since most audits have no test set and so need no torch.
    from twotails.models.devices import start_device
    from twotails.models.rows import Rows
    from twotails.training.retraining import retrain
    from twotails.training.state import resumable

    rows = Rows.load(packed, assignments, start_device(settings.device))
    variants = make_variants(
        ASSIGNMENTS.read(assignments),
        VERDICTS.read(verdicts),
        seed=seed,
        rare_repeats=settings.retrain.rare_repeats,
    )
    with resumable(
        retrained.parent, settings, {"seed": seed}, [packed, assignments, verdicts]
    ) as run:
        RETRAINED.write(retrained, retrain(rows, variants, settings, run, seed=seed))


if __name__ == "__main__":
    run_stage(main)
