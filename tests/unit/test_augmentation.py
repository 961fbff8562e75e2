import numpy as np
import pandas as pd
import pytest
import torch

from made_up import make_rows, patterned_images
from twotails.config.model import Model
from twotails.config.scores import Vog
from twotails.config.training import Augmented, Rolling
from twotails.dynamics.ranks import z_score_by_class
from twotails.dynamics.vog_checkpoints import definition, score_checkpoints, score_run
from twotails.models.build import build_model
from twotails.models.checkpoints import Manifest
from twotails.store.stored import InMemory
from twotails.store.tables.runs import RAW_VOG
from twotails.training.augmentation import Moves
from twotails.training.policies import build_policy, rolling_percent
from twotails.training.state import RunState
from twotails.training.trainer import Trainer

CPU = torch.device("cpu")

CNN = Model(name="small_cnn", width=4)


@pytest.mark.parametrize(("padding", "flip"), [(4, True), (1, False), (0, True)])
def test_the_batched_crop_and_flip_equal_slicing_each_image(padding, flip):
    rng = np.random.default_rng(0)
    images = rng.integers(1, 256, (300, 6, 9, 3), dtype=np.uint8)
    mask = np.arange(300) % 3 > 0
    moves = Moves.draw(mask, rng, CPU, padding=padding, flip=flip)
    moved = moves.apply(torch.tensor(images[100:]), slice(100, 300)).numpy()
    for row in range(100, 300):
        top, left = moves.corners[row].tolist()
        padded = np.pad(images[row], [(padding, padding), (padding, padding), (0, 0)])
        crop = padded[top : top + 6, left : left + 9]
        np.testing.assert_array_equal(moved[row - 100], crop[:, ::-1] if moves.flips[row] else crop)
    np.testing.assert_array_equal(moved[~mask[100:]], images[100:][~mask[100:]])
    assert moves.corners.unique().tolist() == list(range(2 * padding + 1))
    assert moves.flips[mask].float().mean() == pytest.approx(0.5 * flip, abs=0.1 * flip)


def test_the_rolling_schedule_is_the_papers():
    expected = [100, 100, 100, *range(100, 20, -2), *[20] * 17]
    assert [rolling_percent(epoch, Rolling()) for epoch in range(1, 61)] == expected


def train(folder, name, vog):
    rows = make_rows(folder, *patterned_images(40))
    settings = Augmented(epochs=8, batch_size=16, crop_padding=1, rolling=Rolling(step_percent=30))
    run = RunState(folder / "state")
    model = build_model(CNN, rows, seed=0)
    policy = build_policy(name, rows, settings, vog, run)
    trainer = Trainer(model, rows, settings, "augmented", 0, run, policy, checkpoint_every=1)
    return trainer, trainer.train()


@pytest.mark.parametrize("vog", [Vog(), Vog(target="logit", window=3)])
def test_rolling_augments_the_top_of_the_vog_that_its_checkpoints_give(tmp_path, vog):
    trainer, history = train(tmp_path, "rolling", vog)
    assert [epoch["augmented_share"] for epoch in history] == [1, 1, 1, 1, 0.7, 0.4, 0.2, 0.2]

    run, rows = trainer.run, trainer.rows
    run.publish_checkpoints(tmp_path / "checkpoints.parquet", {})
    manifest = Manifest(tmp_path / "checkpoints.parquet")
    scores = pd.concat(score_checkpoints(trainer.model, manifest, rows, vog))
    for epoch in range(5, 9):
        raw = scores.loc[scores["epoch"] == epoch - 1, "raw_vog"].to_numpy()
        z, mask = z_score_by_class(raw, rows.labels), trainer.policy.mask(epoch)
        assert z[mask].min() > z[~mask].max()

    online = run.joined(RAW_VOG, len(history), definition(vog)).read()
    np.testing.assert_array_equal(online, scores)

    def is_reused(settings):
        marked = [piece.assign(raw_vog=-1.0) for _, piece in online.groupby("epoch")]
        rolling = InMemory(RAW_VOG, marked.copy, definition(vog))
        scored = score_run(rows, CNN, manifest, settings, rolling).read()
        return (scored["raw_vog"] == -1).all()

    assert is_reused(vog)
    assert not is_reused(Vog(label="predicted"))
    manifest.epochs = [4, 8]
    assert not is_reused(vog)


def test_policies_differ_only_where_their_masks_do(tmp_path):
    losses = {
        name: [epoch["loss"] for epoch in train(tmp_path / name, name, Vog())[1]]
        for name in ("none", "standard", "rolling")
    }
    assert losses["rolling"][:4] == losses["standard"][:4]
    assert losses["rolling"][4] != losses["standard"][4]
    assert losses["none"][0] != losses["standard"][0]
