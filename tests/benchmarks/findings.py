"""Plant strays, moved subgroups and rare ones in real data, and count what is found.

envs/run python tests/benchmarks/findings.py --data DIR [strays] [moved] [rare] [time]

Only `rare` trains networks. The other parts run the checks that need nothing but embeddings.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from findings_cases import STRAY_CASES, long_tail, move_subgroups
from scale import write_embeddings

import twotails
from twotails.api.options import settings_of
from twotails.api.reading import read
from twotails.api.stages import Stages
from twotails.checks.evidence import run_checks
from twotails.checks.registry import CHECKS
from twotails.data.stratify import flip_labels
from twotails.store.embedding_cache import EmbeddingCache
from twotails.store.stored import hold
from twotails.store.tables.scores import RARITY
from twotails.store.tables.vectors import to_matrix

DRAWS = (201, 202, 203)
FLIPS = 0.1


def prepared(inputs, labels):
    reading = read(list(inputs), np.asarray(labels), None, {})
    stages = Stages(settings_of(reading.config.experiments[0], reading.config), reading.shelf)
    stages.prepare(EmbeddingCache(reading.config.cache_folder))
    stages.deal()
    # Consistent errors are found without it, and rare groups are measured on a whole audit.
    rarity = stages.shelf.read("assignments").assign(rarity=0.0)
    stages.shelf.put(representations=[], rarity=hold(RARITY, rarity))
    return stages


def embeddings(stages):
    return to_matrix(stages.shelf["features"].arrow()["features"])


def check(stages, name):
    """Gives the CPU seconds that it took."""
    start = time.process_time()
    run_checks([each for each in CHECKS if each.gives == name], stages.settings, stages.shelf)
    return time.process_time() - start


def checked(stages, name):
    check(stages, "neighbours")
    check(stages, name)
    table = stages.shelf.read(name)
    return table.assign(row=table["example_id"].astype(int))


def by_datalab(features, labels):
    from cleanlab import Datalab

    lab = Datalab({"label": list(labels)}, label_name="label", verbosity=0)
    lab.find_issues(features=features, issue_types={"outlier": {}})
    return lab.get_issues("outlier")["is_outlier_issue"].to_numpy()


def strays(given):
    for name, case in STRAY_CASES.items():
        for draw in DRAWS:
            inputs, labels, is_stray = case(given.data, np.random.default_rng(draw))
            stages = prepared(inputs, labels)
            features = embeddings(stages)
            flags = {
                "twotails": checked(stages, "outliers")["is_outlier"].to_numpy(),
                "Datalab": by_datalab(features, labels),
                "Datalab, centred": by_datalab(features - features.mean(axis=0), labels),
            }
            for tool, flagged in flags.items():
                shares = {"caught": flagged[is_stray].mean(), "others": flagged[~is_stray].mean()}
                yield {"data": name, "draw": draw, "tool": tool, **shares}


def moved(given):
    rows = long_tail(given.data, given.ordering)
    features = embeddings(prepared(rows["image"], rows["coarse_label"]))
    for draw in (None, *DRAWS):
        rng, labels = np.random.default_rng(draw or 0), rows["coarse_label"].to_numpy()
        labels, subgroups = move_subgroups(rows, rng) if draw else (labels, [])
        groups = checked(prepared(features, flip_labels(labels, FLIPS, rng)), "groups")
        errors = groups[groups["group_kind"] == "consistent_error"]
        ranked = [each["row"] for _, each in errors.groupby("group")]  # The strongest first.
        shares = [rows["fine_label"].iloc[each].value_counts(normalize=True) for each in ranked]
        mostly = [each.index[0] if each.iloc[0] > 0.5 else None for each in shares]
        places = sorted(mostly.index(each) + 1 for each in subgroups if each in mostly)
        yield {"draw": draw, "found": len(ranked), "places of the moved": places}


def rare(given):
    rows = long_tail(given.data, given.ordering)
    truth, is_small = rows["coarse_label"].to_numpy(), rows["is_small_subgroup"].to_numpy()
    labels = flip_labels(truth, FLIPS, np.random.default_rng(DRAWS[0]))
    result = twotails.audit(list(rows["image"]), labels)
    members, verdict = result.table("finding_members"), result.verdicts["verdict"].to_numpy()
    small = pd.Series(is_small[members["example_id"].astype(int)]).groupby(members["finding_id"])
    groups = result.findings.query("kind == 'rare_group'")["finding_id"]
    of_small, is_rare = verdict[is_small & (labels == truth)], verdict == "rare"
    yield {
        "rare groups": len(groups),
        "small among the top 20": (small.mean()[groups[:20]] > 0.5).sum(),
        **{f"small called {name}": (of_small == name).mean() for name in np.unique(verdict)},
        "all called rare": is_rare.mean(),
        "rare that are small": is_small[is_rare].mean(),
        "rare that are wrong": (labels != truth)[is_rare].mean(),
        "flips called mislabeled": (verdict[labels != truth] == "mislabeled").mean(),
    }


def timed(given):
    for count in (10_000, 100_000):
        with TemporaryDirectory() as folder:
            write_embeddings(file := Path(folder, "data.parquet"), count, 10)
            rows = pd.read_parquet(file)
        stages = prepared(rows["embedding"], rows["label"])
        names = ("neighbours", "outliers", "groups", "embedding_map")
        yield {"rows": count} | {name: check(stages, name) for name in names}


PARTS = {"strays": strays, "moved": moved, "rare": rare, "time": timed}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: {', '.join(PARTS)}")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--ordering", type=int, default=0, help="of CIFAR-100's subgroups")
    given = parser.parse_args()
    for part in given.parts or PARTS:
        table = pd.DataFrame(PARTS[part](given))
        print(f"{table.to_markdown(index=False, floatfmt='.3f')}\n", flush=True)


if __name__ == "__main__":
    main()
