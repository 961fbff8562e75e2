import copy
import threading

import numpy as np
import pytest
import torch

from made_up import make_rows, patterned_images
from twotails.config.model import Model
from twotails.config.scores import Vog
from twotails.config.training import Augmented, Phase, Rolling, Training
from twotails.errors import UserError
from twotails.models.build import build_model
from twotails.models.devices import choose_device
from twotails.store.tables.runs import DYNAMICS
from twotails.training.observers import Observer, represent
from twotails.training.optimizers import Optimizer
from twotails.training.policies import build_policy
from twotails.training.schedules import learning_rate
from twotails.training.second_split import phase_trainer
from twotails.training.state import RunState, resumable
from twotails.training.trainer import Trainer

CNN = Model(name="small_cnn", width=4)


@pytest.fixture
def rows(tmp_path):
    return make_rows(tmp_path, *patterned_images(66))


def train_phase(rows, folder, model=CNN, **settings):
    trainer, _ = phase_trainer(
        build_model(model, rows, seed=0),
        rows,
        Phase(**{"batch_size": 16} | settings),
        RunState(folder),
        section="split_a",
        seed=0,
        trained_half=0,
        checkpoint_every=3,
    )
    return trainer, trainer.train()


@pytest.mark.parametrize(
    "model",
    [
        CNN,
        Model(name="resnet9", width=4),
        Model(name="wide_resnet", depth=10, width=1),
        Model(name="mlp", width=16),
    ],
    ids=lambda model: model.name,
)
def test_each_model_fits_its_half_and_stops(rows, tmp_path, model):
    trainer, history = train_phase(rows, tmp_path, model, epochs=40, stop_after_fitted=2)
    assert sum(epoch["accuracy"] == 1 for epoch in history) == 2
    assert len(history) < 40
    kept = sorted(int(file.stem[-3:]) for file in tmp_path.glob("epoch-*"))
    assert kept == sorted({*range(3, len(history), 3), len(history)})
    assert represent(trainer.model, rows, 16).shape[0] == len(rows)


@pytest.mark.parametrize("side", [4, 9, 28, 70])
@pytest.mark.parametrize("name", ["small_cnn", "resnet9", "wide_resnet"])
def test_any_image_size_works(tmp_path, name, side):
    rows = make_rows(tmp_path, *patterned_images(3, side=side, channels=1))
    model = build_model(Model(name=name, width=1), rows, seed=0)
    assert model(rows.inputs.normalise(rows.inputs.stored)).shape == (3, 3)


def test_the_large_models_have_their_published_sizes(tmp_path):
    rows = make_rows(tmp_path, *patterned_images(10, classes=10, side=32))
    sizes = {
        name: sum(w.numel() for w in build_model(Model(name=name), rows, seed=0).parameters())
        for name in ("wide_resnet", "resnet9")
    }
    assert sizes == pytest.approx({"wide_resnet": 36.5e6, "resnet9": 6.57e6}, rel=0.002)


def test_the_record_is_an_eval_mode_pass_over_both_halves(rows, tmp_path):
    trainer, _ = train_phase(rows, tmp_path, epochs=2)
    record = trainer.run.piece(DYNAMICS, 2).read()
    images = rows.inputs.normalise(rows.inputs.stored)
    assert images.is_contiguous(memory_format=torch.channels_last)
    logits = trainer.model.eval()(images).detach()
    np.testing.assert_allclose(
        record["confidence"], logits.softmax(1)[range(66), rows.labels], 1e-4
    )
    assert ((record["margin"] > 0) == (logits.argmax(1).numpy() == rows.labels)).all()


@pytest.mark.parametrize("batch_size", [2, 16, 32, 100])
def test_no_row_is_dropped_and_no_batch_is_of_one(rows, batch_size):
    half = rows.half(0)
    sizes = [len(batch.labels) for batch in half.batches(batch_size)]
    assert sum(sizes) == len(half) == 33
    assert 2 <= min(sizes) >= max(sizes) - 1


def test_schedules_are_the_papers():
    steps = Training(schedule="steps", learning_rate=0.1, epochs=60)
    rates = [learning_rate(steps, done) for done in (0, 9.9, 10, 20, 59)]
    assert rates == pytest.approx([0.1, 0.1, 0.02, 0.004, 0.0008])
    triangle = Training(learning_rate=0.1, epochs=100)
    rates = [learning_rate(triangle, done) for done in (0, 5, 10, 55, 100)]
    assert rates == pytest.approx([0, 0.05, 0.1, 0.05, 0])


@pytest.mark.parametrize(
    ("settings", "reference"),
    [
        (
            {"nesterov": True},
            lambda w: torch.optim.SGD(w, 0.01, 0.9, weight_decay=0.1, nesterov=True),
        ),
        ({"momentum": 0}, lambda w: torch.optim.SGD(w, 0.01, weight_decay=0.1)),
        ({"optimizer": "adamw"}, lambda w: torch.optim.AdamW(w, 0.01, weight_decay=0.1)),
    ],
)
def test_steps_equal_torchs_optimisers(rows, settings, reference):
    ours = build_model(CNN, rows, seed=0)
    theirs = copy.deepcopy(ours)
    optimizer = Optimizer(ours, Training(weight_decay=0.1, **settings))
    their_optimizer = reference(theirs.parameters())
    for batch in rows.batches(22):
        for model in (ours, theirs):
            model(rows.inputs.normalise(batch.stored)).square().mean().backward()
        optimizer.step(0.01)
        their_optimizer.step()
        their_optimizer.zero_grad()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize(("optimizer", "window"), [("sgd", None), ("adamw", 2)])
def test_a_resumed_rolling_run_is_exact(rows, tmp_path, optimizer, window):
    settings = Augmented(
        epochs=6, optimizer=optimizer, rolling=Rolling(warmup_epochs=1, step_percent=20)
    )

    def train(folder, observers=()):
        run, model = RunState(folder), build_model(CNN, rows, seed=0)
        policy = build_policy("rolling", rows, settings, Vog(window=window), run)
        history = Trainer(model, rows, settings, "augmented", 0, run, policy, observers).train()
        return history, {file.name: file.read_bytes() for file in folder.iterdir()}

    class Interrupter(Observer):
        def __init__(self, at):
            self.at, self.epochs = at, []

        def __call__(self, model, epoch):
            self.epochs.append(epoch)
            if epoch == self.at:
                raise KeyboardInterrupt
            return {}

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "resumed", [Interrupter(at=4)])
    watcher = Interrupter(at=None)
    resumed = train(tmp_path / "resumed", [watcher])
    assert watcher.epochs == [4, 5, 6]
    assert resumed == train(tmp_path / "unbroken")


def test_state_is_resumed_only_with_the_same_settings_and_data(tmp_path):
    data = tmp_path / "data"

    def leave_state(settings, text):
        data.write_text(text)
        with pytest.raises(KeyboardInterrupt), resumable(tmp_path, settings, {}, [data]) as run:  # noqa: PT012
            found = run.load()[1]
            run.save({}, [{"epoch": 1}])
            raise KeyboardInterrupt
        return bool(found)

    tries = [(Phase(), "a"), (Phase(), "a"), (Phase(), "b"), (Phase(epochs=3), "b")]
    assert [leave_state(*each) for each in tries] == [False, True, False, False]
    assert len(list(tmp_path.glob(".state-*"))) == 1


def test_a_second_writer_waits_for_the_first(tmp_path):
    entered = threading.Event()

    def second():
        with resumable(tmp_path, Phase(), {}, []):
            entered.set()

    with resumable(tmp_path, Phase(), {}, []):
        threading.Thread(target=second).start()
        assert not entered.wait(0.3)
    assert entered.wait(10)


def test_divergence_names_the_setting(rows, tmp_path):
    with pytest.raises(UserError, match=r"NaN.*`split_a\.learning_rate` \(now 1e\+20\)"):
        train_phase(rows, tmp_path, learning_rate=1e20)


@pytest.mark.parametrize(
    ("has_cuda", "has_mps", "expected"),
    [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")],
)
def test_auto_prefers_cuda_then_mps(monkeypatch, has_cuda, has_mps, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: has_cuda)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_80"])
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (8, 0))
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: has_mps)
    assert choose_device("auto").type == expected
    if not has_cuda:
        with pytest.raises(UserError, match="`device: cuda` was asked for"):
            choose_device("cuda")
