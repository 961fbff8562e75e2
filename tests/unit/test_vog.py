import copy

import numpy as np
import pandas as pd
import pytest
import torch

from made_up import make_rows, patterned_images
from twotails.config.model import Model
from twotails.config.scores import Vog
from twotails.dynamics import vog_checkpoints
from twotails.dynamics.ranks import z_score_by_class
from twotails.errors import UserError
from twotails.models.build import build_model
from twotails.models.checkpoints import Manifest, save_tensors
from twotails.training.state import RunState

CNN = Model(name="small_cnn", width=4)
EPOCHS = [1, 2, 3, 4]


def save_checkpoints(folder, rows, settings):
    run, models = RunState(folder / "state"), []
    for epoch in EPOCHS:
        model = build_model(settings, rows, seed=epoch)
        model(torch.randn(8, *rows.inputs.shape))  # Moves the batch statistics off 0 and 1.
        save_tensors(run.checkpoint(epoch), model.state_dict())
        models.append(model)
    run.publish_checkpoints(folder / "checkpoints.parquet", {})
    return models, Manifest(folder / "checkpoints.parquet")


def score(*arguments):
    return pd.concat(vog_checkpoints.score_checkpoints(*arguments)).sort_values(["epoch", "row_id"])


def naive_vog(models, x, label, settings):
    """Equations 3 to 5 for one example, in float64."""
    maps = []
    for model in models[-(settings.window or len(models)) :]:
        example = torch.tensor(x[None], dtype=torch.float64, requires_grad=True)
        logits = copy.deepcopy(model).double().eval()(example)[0]
        p = label if settings.label == "given" else logits.argmax()
        (logits[p] if settings.target == "logit" else logits.logsumexp(0) - logits[p]).backward()
        gradient = example.grad[0].numpy()
        maps.append(gradient.sum(axis=0) if gradient.ndim == 3 else gradient)
    mu = sum(maps) / len(maps)
    return np.sqrt(sum((s - mu) ** 2 for s in maps) / len(maps)).mean()


@pytest.mark.parametrize("target", ["logit", "loss"])
@pytest.mark.parametrize(("label", "window"), [("given", None), ("given", 2), ("predicted", 3)])
def test_vog_equals_the_equations_at_any_batch_size(tmp_path, monkeypatch, target, label, window):
    images, labels = patterned_images(13)
    rows = make_rows(tmp_path, images, labels)
    models, manifest = save_checkpoints(tmp_path, rows, CNN)
    inputs = ((images - images.mean((0, 1, 2))) / images.std((0, 1, 2))).transpose(0, 3, 1, 2)
    settings = Vog(target=target, label=label, window=window)
    expected = [
        naive_vog(models[:epoch], x, y, settings)
        for epoch in EPOCHS
        for x, y in zip(inputs, labels, strict=True)
    ]
    for batch_size, values_at_once in [(1, 2**26), (5, 2**26), (64, 2**26), (64, 1), (3, 2000)]:
        monkeypatch.setattr(vog_checkpoints, "VALUES_AT_ONCE", values_at_once)
        batched = settings.model_copy(update={"batch_size": batch_size})
        scores = score(build_model(CNN, rows, seed=0), manifest, rows, batched)
        np.testing.assert_allclose(scores["raw_vog"], expected, rtol=1e-4, atol=1e-10)
    assert min(expected[len(images) :]) > 0


def test_each_feature_is_a_pixel(tmp_path):
    features = np.random.default_rng(0).normal(size=(6, 10)).astype(np.float32)
    labels, mlp = np.arange(6) % 2, Model(name="mlp", width=16)
    rows = make_rows(tmp_path, features, labels, kind="features")
    models, manifest = save_checkpoints(tmp_path, rows, mlp)
    scores = score(build_model(mlp, rows, seed=0), manifest, rows, Vog())
    expected = [naive_vog(models, x, y, Vog()) for x, y in zip(features, labels, strict=True)]
    np.testing.assert_allclose(scores["raw_vog"][-6:], expected, rtol=1e-4)


def test_z_scores_are_by_class_and_zero_without_spread():
    scores = np.array([1.0, 3.0, 10.0, 30.0, 0.1, 0.1, 0.1, 7.0])
    z = z_score_by_class(scores, np.array([0, 0, 1, 1, 2, 2, 2, 3]))
    assert z.tolist() == [-1, 1, -1, 1, 0, 0, 0, 0]


def test_a_damaged_checkpoint_is_named(tmp_path):
    rows = make_rows(tmp_path, *patterned_images(6))
    models, manifest = save_checkpoints(tmp_path, rows, CNN)
    file = tmp_path / "checkpoints" / "epoch-002.safetensors"
    file.write_bytes(file.read_bytes()[:-1] + b"\x7f")
    with pytest.raises(UserError, match=r"epoch-002\.safetensors is missing or damaged"):
        manifest.load_into(models[0], 2)
