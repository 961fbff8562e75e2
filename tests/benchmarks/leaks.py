"""Are a test set's leaks and wrong labels found, and what do these checks and the shortcuts cost?

envs/run python tests/benchmarks/leaks.py --data DIR [PART ...]

DIR holds cifar10/, banking77/ and noisy_ag_news/.
"""

import time

import numpy as np
import pandas as pd
import planted
from planted import LATER_IMAGES, cifar10, embeddings, prepared, texts, with_leaks

import twotails
from twotails.api.reading import read
from twotails.checks.evidence import Evidence, run_checks
from twotails.checks.leaks import find_leaks
from twotails.checks.registry import CHECKS
from twotails.data.assignments import deal_rows
from twotails.data.packing import Packing
from twotails.store.stored import hold
from twotails.store.tables.scores import POSTERIORS


def by_datalab(seen, unseen):
    """Test rows in a set of near duplicates with a training row, at its default threshold."""
    from cleanlab import Datalab

    lab = Datalab({"row": np.arange(len(seen) + len(unseen))}, verbosity=0)
    lab.find_issues(features=np.vstack([seen, unseen]), issue_types={"near_duplicate": {}})
    sets = lab.get_issues("near_duplicate")["near_duplicate_sets"][len(seen) :]
    return [any(row < len(seen) for row in rows) for rows in sets]


def copies(data):
    cases = {
        "banking77": (texts(data, "banking77", slice(6000, 8500)), "text", 200),
        "news": (texts(data, "noisy_ag_news", slice(4000, 5500)), "text", 100),
        "cifar10": (cifar10(data, LATER_IMAGES), "image", 120),
    }
    for name, (table, column, count) in cases.items():
        train, test = with_leaks(table, column, np.random.default_rng(7), copies=count)
        stages = prepared(train, test.drop(columns="edit"))
        leaks = find_leaks(Evidence(stages.settings, stages.shelf)).read()
        ours = ("test/" + test.index.astype(str)).isin(leaks["test_id"])
        found = pd.DataFrame({"twotails": ours, "Datalab": by_datalab(*embeddings(stages.shelf))})
        shares = found.groupby(test["edit"]).mean()
        shares.loc["all copies"] = found[test["edit"] != "none"].mean()
        yield {name: f"\n{shares.round(3)}"}


def wrong_labels(data):
    train, test = (
        cifar10(data, LATER_IMAGES).drop(columns="crowd"),
        cifar10(data, range(2000, 3000)),
    )
    for column in ("crowd", "label"):
        asked = test[["image"]].assign(label=test[column])
        found = twotails.audit(
            train, test=asked, seeds=1, retrain={"enabled": False}, progress=False
        )
        is_flagged = found.table("test_verdicts")["verdict"] == "mislabeled"
        is_wrong = asked["label"] != test["label"]
        yield {
            "wrong, flagged, both": [
                int(n.sum()) for n in (is_wrong, is_flagged, is_wrong & is_flagged)
            ],
            "warning": [line for line in found.summary.splitlines() if "test" in line],
        }


def cost(data, sizes=(10_000, 100_000)):
    """CPU seconds, with a test set of a tenth. Images repeat, and embeddings are made up."""
    images, rng = cifar10(data, range(11_000)), np.random.default_rng(0)
    for size in sizes:
        # Bytes after the end of an image make it another file.
        rows = images.iloc[np.arange(size + size // 10) % len(images), :2].reset_index(drop=True)
        rows["image"] = [image + b"%d" % number for number, image in enumerate(rows["image"])]
        reading = read(rows[:size], "label", rows[size:], {})
        shelf, settings = reading.shelf, reading.config.experiments[0]
        ids, test_ids = (shelf.read(name)["example_id"] for name in ("examples", "test_examples"))
        classes = pd.factorize(rows["label"])[0]
        vectors = rng.normal(size=(10, 384))[classes] / 3 + rng.normal(size=(len(rows), 384))
        trusted = pd.DataFrame(
            {"example_id": ids, "p_mislabeled": 0.0, "rival_label": "", "doubt": None}
        )
        shelf.put(
            packed=Packing([vectors.astype(np.float32)], "features", ids, test_ids).in_memory(),
            posteriors=hold(POSTERIORS, trusted),
            **deal_rows(shelf.read("examples"), shelf.get("duplicates").read(), settings.stratify),
        )
        yield {"images": size} | {
            check.gives: timed(check, settings, shelf)
            for check in CHECKS
            if check.gives.split()[0] in ("leaks", "test_verdicts", "shortcuts")
        }


def timed(check, settings, shelf):
    start = time.process_time()
    run_checks([check], settings, shelf)
    return round(time.process_time() - start, 1)


if __name__ == "__main__":
    planted.run({part.__name__: part for part in (copies, wrong_labels, cost)}, __doc__)
