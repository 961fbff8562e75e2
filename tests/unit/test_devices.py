"""The GPU path: for real where there is a card, and as far as a CPU can show it elsewhere."""

from copy import deepcopy

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from scipy.stats import spearmanr
from torch.nn.functional import cross_entropy

from made_up import make_rows, patterned_images
from twotails.config.model import Model
from twotails.config.scores import Vog
from twotails.config.training import Augmented
from twotails.dynamics import vog
from twotails.models import rows as rows_module
from twotails.models.build import build_model
from twotails.models.devices import start_device
from twotails.training import observers, trainer
from twotails.training.augmentation import Moves
from twotails.training.policies import NoAugmentation, build_policy
from twotails.training.state import RunState

CNN = Model(name="small_cnn", width=8)
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def train_rolling(folder, device):
    rows = make_rows(folder, *patterned_images(90), device=device)
    settings, run = Augmented(epochs=6, batch_size=16, crop_padding=1, flip=False), RunState(folder)
    model = build_model(CNN, rows, seed=0)
    policy = build_policy("rolling", rows, settings, Vog(), run)
    recorder = observers.DynamicsRecorder(rows, run, trained_half=0, batch_size=32)
    history = trainer.Trainer(
        model, rows, settings, "augmented", 0, run, policy, [recorder]
    ).train()
    return history, policy.spread.per_pixel()


@pytest.mark.parametrize("fits", [True, False])
def test_a_step_mixes_no_devices_and_reads_no_value(tmp_path, monkeypatch, fits):
    """Tensors on the meta device hold no data, so a stray CPU tensor or a sync would raise."""
    monkeypatch.setattr(rows_module, "fits_on", lambda device, size: fits)
    rows = make_rows(tmp_path, *patterned_images(8), device="meta")
    assert rows.inputs.stored.is_meta == fits
    moves = Moves.draw(
        np.ones(8, bool), np.random.default_rng(0), rows.device, padding=1, flip=True
    )
    batch = next(rows.batches(4))
    inputs = rows.inputs.normalise(moves.apply(batch.stored, batch.span))
    gradients = vog.input_gradients(build_model(CNN, rows, seed=0), inputs, batch.labels, Vog())
    assert (gradients.device.type, gradients.shape) == ("meta", (4, 64))


def test_under_bf16_training_learns_and_scores_stay_fp32(tmp_path, monkeypatch):
    exact = train_rolling(tmp_path / "fp32", "cpu")[1]
    for module in (trainer, observers, vog):
        monkeypatch.setattr(module, "autocast", lambda _: torch.autocast("cpu", torch.bfloat16))
    history, spread = train_rolling(tmp_path / "bf16", "cpu")
    assert history[-1]["accuracy"] == 1
    assert spread.dtype == torch.float32
    assert not torch.equal(spread, exact)
    assert spearmanr(spread.mean(1), exact.mean(1)).statistic > 0.8


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_vog_in_reduced_precision_ranks_as_float64_does(tmp_path, monkeypatch, device):
    rows = make_rows(tmp_path, *patterned_images(300, side=16), device=device)
    settings, run = Augmented(epochs=4, learning_rate=0.003), RunState(tmp_path / "state")
    model, policy = build_model(CNN, rows, seed=0), NoAugmentation(rows)
    trainer.Trainer(model, rows, settings, "", 0, run, policy, checkpoint_every=1).train()
    if device == "cpu":
        monkeypatch.setattr(vog, "autocast", lambda _: torch.autocast("cpu", torch.bfloat16))

    batch, spread, exact = next(rows.batches(len(rows))), vog.GradientSpread(None), []
    images = rows.inputs.normalise(batch.stored).double().requires_grad_()
    for epoch in range(1, 5):
        model.load_state_dict(load_file(run.checkpoint(epoch)))
        scores = vog.update_vog(spread, model, rows, Vog())
        loss = cross_entropy(deepcopy(model).double()(images), batch.labels, reduction="sum")
        exact.append(torch.autograd.grad(loss, images)[0].sum(dim=1))
    expected = torch.stack(exact).std(dim=0, correction=0).mean(dim=(1, 2)).cpu()
    assert spearmanr(scores, expected).statistic >= 0.99


@needs_cuda
@pytest.mark.parametrize("fits", [True, False])
def test_cuda_learns_and_repeats_itself(tmp_path, monkeypatch, fits):
    monkeypatch.setattr(rows_module, "fits_on", lambda device, size: fits)
    start_device("cuda")
    (history, spread), (again, spread_again) = (train_rolling(tmp_path / n, "cuda") for n in "ab")
    assert history[-1]["accuracy"] == 1
    assert history == again
    assert torch.equal(spread, spread_again)
