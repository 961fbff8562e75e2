"""Are known and planted shortcuts found, and do the exported weights offset them?

envs/run python tests/benchmarks/shortcuts.py --data DIR [PART ...]

DIR holds cifar10/, snli_hypothesis/, banking77/ and noisy_ag_news/.
"""

import numpy as np
import pandas as pd
import planted
from planted import LATER_IMAGES, carriers, cifar10, embeddings, prepared, texts
from sklearn.linear_model import LogisticRegression

import twotails
from twotails.checks.evidence import Evidence
from twotails.checks.shortcuts.check import find_shortcuts

# Without the cue and with it. Every image becomes a PNG, or the file type would be a cue too.
PLANT = {
    "text": (str, planted.with_word),
    "image": (lambda content: planted.encoded(planted.opened(content)), planted.with_frame),
}


def shortcuts_in(table):
    stages = prepared(table)
    return find_shortcuts(Evidence(stages.settings, stages.shelf))[0].read()


def snli(data):
    table = pd.read_parquet(next(data.glob("snli_hypothesis/*.parquet")))
    for name, rows in {"odd": table[1::2], "all": table}.items():
        cues = shortcuts_in(rows.reset_index(drop=True))["cue"].tolist()
        known = ("nobody", "sleeping", "outside", "tall")
        ranks = {word: cues.index(word) + 1 if word in cues else None for word in known}
        yield {"rows": name, "ranks": ranks, "top 20": cues[:20]}


def backgrounds(data):
    table = cifar10(data, [*range(1500, 3000), *LATER_IMAGES]).drop(columns="crowd")
    found = twotails.audit(table, seeds=1, progress=False).findings.query("kind == 'shortcut'")
    for row in found[found["label"].isin(["horse", "airplane"])].itertuples():
        yield {f"{row.finding_id} of {len(found)}": row.description}


def plant(table, column, has_cue):
    if column == "source":
        return table.assign(source=np.where(has_cue, "forum", "shop"))
    cells = zip(table[column], has_cue, strict=True)
    return table.assign(**{column: [PLANT[column][int(has)](x) for x, has in cells]})


def planted_cues(data):
    """In 80% of one class and 4% of the rest; and in as many, spread evenly."""
    banking, news = (
        texts(data, name, slice(*rows))
        for name, rows in {"banking77": (3000, 6000), "noisy_ag_news": (3000, 4000)}.items()
    )
    cases = [
        ("banking77", banking, "text", "indeed"),
        ("news", news, "source", "source = forum"),
        ("cifar10", cifar10(data, LATER_IMAGES).drop(columns="crowd"), "image", "border = red"),
    ]
    for name, table, column, cue in cases:
        rng = np.random.default_rng(7)
        label = rng.choice(table["label"])
        found, even = (
            shortcuts_in(plant(table, column, carriers(table["label"], favoured, rng)))
            for favoured in (label, None)
        )
        yield {
            "case": f"{cue} in {name}, for {label}",
            "cues of its class": found.loc[found["label"] == label, "cue"].tolist()[:3],
            "reported when even": [each for each in even["cue"] if cue.split()[-1] in each.split()],
        }


def weights(data):
    """Two classes, with the cue in 90% of one and 10% of the other, and in half of the test set."""
    news = texts(data, "noisy_ag_news").assign(label=lambda table: table["true_label"])
    images = cifar10(data, [*range(3000), *LATER_IMAGES])
    cases = [
        (news[news["label"].isin(["Business", "Sci/Tech"])][:1300], "text", "indeed", 400),
        (images[images["label"].isin(["cat", "dog"])], "image", "border = red", 280),
    ]
    for whole, column, cue, held in cases:
        rng, table = np.random.default_rng(7), whole[[column, "label"]].reset_index(drop=True)
        share = np.where(table["label"] == table["label"].min(), 0.9, 0.1)
        has_cue = rng.random(len(table)) < np.where(table.index < held, 0.5, share)
        table = plant(table, column, has_cue).assign(has_cue=has_cue)
        test, train = table[:held], table[held:].reset_index(drop=True)
        others = np.where(train["label"] == train["label"].min(), *np.unique(train["label"])[::-1])
        for flips in (0, 0.1):
            given = train.assign(label=train["label"].mask(rng.random(len(train)) < flips, others))
            case = f"{cue}, {len(train)} rows, {flips:.0%} flipped"
            yield {"case": case} | compare(given, test, cue)


def compare(train, test, cue):
    given, asked = (rows.drop(columns="has_cue") for rows in (train, test))
    found = twotails.audit(given, seeds=1, progress=False)
    seen, unseen = embeddings(prepared(given, asked).shelf)

    def worst(labels, weights=None):
        model = LogisticRegression(C=10, max_iter=1000).fit(seen, labels, weights)
        is_right = test["label"] == model.predict(unseen)
        return is_right.groupby([test["label"], test["has_cue"]]).mean().min().round(3)

    exported = found.export(offset=found.findings.query("cue == @cue")["finding_id"].iloc[0])
    sizes = train.groupby(["label", "has_cue"])["label"].transform("size")
    before, best = worst(train["label"]), worst(train["label"], len(train) / 4 / sizes)
    after = worst(exported["label"], exported["sample_weight"])
    return {
        "as given": before,
        "exported, with no offset": worst(found.export()["label"]),
        "exported, with the weights": after,
        "true groups, balanced": best,
    }


if __name__ == "__main__":
    planted.run(
        {part.__name__: part for part in (snli, backgrounds, planted_cues, weights)}, __doc__
    )
