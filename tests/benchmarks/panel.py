"""Does the audit claim only what is true? Its interval and its lists, on data with a known truth.

envs/run python tests/benchmarks/panel.py --data DIR --out DIR [--cleanlab] [CASE ...]

Cases that are finished in the --out folder are not audited again.
"""

import argparse
import json
from pathlib import Path

import pandas as pd
from against_cleanlab import best_of_cleanlab
from panel_cases import CASES, LONG_CASES, SECOND_ROUNDS
from sklearn.metrics import average_precision_score, f1_score

import twotails


def data_of(name, data, out):
    if name not in SECOND_ROUNDS:
        read, options = (CASES | LONG_CASES)[name]
        return read(data), options
    first, corrected = SECOND_ROUNDS[name]
    rows, options = data_of(first, data, out)
    top = audited(first, data, out)[0].nlargest(corrected, "p_mislabeled")["example_id"].astype(int)
    rows.loc[top, "label"] = rows.loc[top, "truth"]
    return rows, options


def audited(name, data, out):
    """The verdicts with the truth and the features beside them, and the notes."""
    table_file, notes_file = out / f"{name}.parquet", out / f"{name}.json"
    if not notes_file.exists():
        rows, options = data_of(name, data, out)
        result = twotails.audit(rows.drop(columns="truth"), "label", progress=False, **options)
        table = result.verdicts.merge(result.table("features"))
        table = table.merge(result.table("scores")[["example_id", "held_out_confidence"]])
        truth = rows["truth"].astype(str).to_numpy()[table["example_id"].astype(int)]
        table.assign(is_wrong=table["label"] != truth).to_parquet(table_file)
        notes_file.write_text(json.dumps(result.notes))
    return pd.read_parquet(table_file), json.loads(notes_file.read_text())


def measure(table, notes, with_cleanlab):
    is_wrong, (low, high) = table["is_wrong"], notes["noise_rate_interval"]
    is_flagged = table["verdict"] == "mislabeled"
    is_listed = is_flagged | (table["verdict"] == "undetermined")
    figures = {
        "rows": len(table),
        "wrong": is_wrong.mean(),
        "estimate": notes["noise_rate"],
        "from": low,
        "to": high,
        "holds": low <= is_wrong.mean() <= high,
        "at least": notes["is_lower_bound"],
        "mislabeled": is_flagged.mean(),
        "undetermined": is_listed.mean() - is_flagged.mean(),
    }
    if not is_wrong.any():
        return figures
    figures |= {
        "AP": average_precision_score(is_wrong, table["p_mislabeled"]),
        "AP of confidence": average_precision_score(is_wrong, -table["held_out_confidence"]),
        "F1": f1_score(is_wrong, is_flagged),
        "F1 with undetermined": f1_score(is_wrong, is_listed),
        "promised precision": notes["expected_precision"],
        "precision": is_wrong[is_flagged].mean(),
        "promised recall": notes["expected_recall"],
        "recall": is_flagged[is_wrong].mean(),
        "wrong among rare": is_wrong[table["verdict"] == "rare"].mean(),
    }
    if with_cleanlab:
        figures |= best_of_cleanlab(table["features"], table["label"], is_wrong.to_numpy())[0]
    return figures


def main():
    names = [*CASES, *SECOND_ROUNDS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"default: {', '.join(names)}")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--cleanlab", action="store_true")
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    figures = {
        name: measure(*audited(name, given.data, given.out), given.cleanlab)
        for name in given.cases or names
    }
    print(pd.DataFrame.from_dict(figures, orient="index").to_markdown(floatfmt=".3f"))


if __name__ == "__main__":
    main()
