import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twotails.dynamics.curves import Curves
from twotails.dynamics.scores import score_examples, score_run
from twotails.dynamics.times import forgetting_time, learning_time
from twotails.errors import UserError
from twotails.store.stored import InFile
from twotails.store.tables.runs import DYNAMICS

histories = st.lists(st.booleans(), min_size=1, max_size=12)


def as_column(history):
    return np.array(history)[:, None]


@given(histories)
def test_learning_time_is_the_first_epoch_from_which_it_is_always_correct(correct):
    always = [epoch for epoch in range(1, len(correct) + 1) if all(correct[epoch - 1 :])]
    assert learning_time(as_column(correct)) == min(always, default=np.inf)


@given(histories, histories)
def test_forgetting_time_is_the_first_epoch_from_which_it_is_never_correct(in_a, in_b):
    never = [epoch for epoch in range(1, len(in_b) + 1) if not any(in_b[epoch - 1 :])]
    expected = min(never, default=np.inf) if in_a[-1] else np.nan
    np.testing.assert_equal(forgetting_time(as_column(in_a), as_column(in_b))[0], expected)


def curves(*margins_by_row):
    margin = np.array(margins_by_row, dtype=float).T
    return Curves(0.5 + margin / 10, margin)


def test_each_score_of_a_run():
    split_a = curves([1, 1, 1, 1], [1, -1, 2, 2], [1, -1, 1, -1])
    split_b = curves([1, 1], [1, -3], [-1, -1])
    scores = score_run(split_a, split_b, held_out=curves([4], [0], [-4]))
    expected = {
        "learning_time": [1, 3, np.nan],
        "forgetting_time": [np.nan, 2, np.nan],
        "learning_rank": [1 / 6, 3 / 6, 5 / 6],
        "forgetting_rank": [5 / 6, 3 / 6, 1 / 6],
        "never_learnt_share": [0, 0, 1],
        "never_forgotten_share": [1, 0, 0],
        "joint_rank": [1 / 6, 3 / 6, 5 / 6],
        "accuracy_a": [1, 0.75, 0.5],
        "accuracy_b": [1, 0.5, 0],
        "forgetting_events": [0, 1, 2],
        "area_under_margin": [1, 1, 0],
        "confidence_a": [0.6, 0.6, 0.5],
        "variability": [0, 0.015**0.5, 0.1],
        "confidence_b": [0.6, 0.4, 0.4],
        "held_out_confidence": [0.9, 0.5, 0.1],
    }
    pd.testing.assert_frame_equal(scores, pd.DataFrame(expected, dtype=float))


def write_run(path, seed, half, margins_by_row):
    rows = [
        {
            "epoch": epoch,
            "row_id": row,
            "confidence": 0.5 + m / 10,
            "margin": m,
        }
        for row, margins in enumerate(margins_by_row)
        for epoch, m in enumerate(margins, 1)
    ]
    shuffled = pd.DataFrame(rows).sample(frac=1, random_state=0)
    DYNAMICS.write(path, shuffled, {"seed": seed, "half": half})
    return InFile(DYNAMICS, path)


def test_runs_and_copies_are_joined_by_id(tmp_path):
    assignments = pd.DataFrame(
        {
            "row_id": [3, 1, 2, 0],
            "example_id": ["z", "copied", "y", "copied"],
            "label": ["c", "a", "b", "a"],
            "half": [1, 0, 1, 0],
        }
    )
    split_a = [
        write_run(tmp_path / "a0", 0, 0, [[1, 1], [-1, 1], [2, 2], [-2, -2]]),
        write_run(tmp_path / "a1", 0, 1, [[3] * 3, [3] * 3, [-1, -1, 1], [-1] * 3]),
    ]
    split_b = [write_run(tmp_path / f"b{half}", 0, half, [[1], [-1], [1], [1]]) for half in (0, 1)]
    scores = score_examples(assignments, split_a, split_b).read().set_index("example_id")
    assert scores["learning_time"].dropna().to_dict() == {"copied": 1.5, "y": 3}
    assert scores["never_forgotten_share"].to_dict() == {"copied": 0.5, "y": 1, "z": 0}
    held_out = scores["held_out_confidence"].to_dict()
    assert held_out == pytest.approx({"copied": 0.8, "y": 0.7, "z": 0.3})
    with pytest.raises(UserError, match="both halves"):
        score_examples(assignments, split_a[:1], split_b[:1])


@pytest.mark.parametrize("margins", [[[1, 1], [1], [1, 1]], [[1, 1], [], [1, 1]], [[1, 1]]])
def test_a_row_that_was_not_recorded_is_an_error(tmp_path, margins):
    curves = Curves.read(write_run(tmp_path / "run", 0, 0, margins))
    with pytest.raises(UserError, match=r"lack 1 row.*such as row 1"):
        curves.of(np.array([0, 1]))
