"""The cards of sounds, pairs of texts and rows of features."""

import pandas as pd

from made_up_kinds import PITCHES, encoded, loans, tone
from report.reviewer import card, download, listed, press
from report.stored_audit import MARKUP, render_page, store_audit

PLAYING = "() => [player, ...document.querySelectorAll('audio')].map(each => !each.paused)"


def open_audit(page, folder, table, rival):
    """The first two rows are the suspects."""
    table.to_parquet(folder / "data.parquet")
    verdicts = {"0": ("mislabeled", 0.9, rival), "1": ("mislabeled", 0.8, rival)}
    page.goto(render_page(store_audit(folder / "out", folder / "data.parquet", verdicts)).as_uri())


def test_sounds_play_from_the_page_itself_and_one_at_a_time(page, tmp_path):
    labels = ["low", "middle", "high"] * 2
    sounds = [encoded(tone(PITCHES[name], 4, seed=seed)) for seed, name in enumerate(labels)]
    open_audit(page, tmp_path, pd.DataFrame({"audio": sounds, "label": labels}), "high")
    card(page, "0").scroll_into_view_if_needed()
    press(page, "p")
    first = card(page, "0").locator("audio")
    first.evaluate("audio => new Promise(done => audio.addEventListener('timeupdate', done))")
    assert 3.9 < first.evaluate("audio => audio.duration") < 4.3
    assert page.evaluate(PLAYING)[:3] == [False, True, False]
    card(page, "0").get_by_role("button", name="▶ example 2").click()
    first.evaluate("audio => audio.paused || new Promise(done => (audio.onpause = done))")
    assert page.evaluate(PLAYING)[:3] == [True, False, False]


def test_both_texts_of_a_pair_are_shown_searched_and_listed(page, tmp_path):
    table = pd.DataFrame(
        {
            "premise": [f"A dog has {count} bones,\nall told." for count in range(6)],
            "hypothesis": [f"It has none {MARKUP}", *(f"It has {n} of them." for n in range(5))],
            "label": ["yes", "no"] * 3,
        }
    )
    open_audit(page, tmp_path, table, "no")
    shown = card(page, "0").locator(".subject .text").all_inner_texts()
    assert shown == ["A dog has 0 bones, all told.", table["hypothesis"][0]]
    page.fill("#search", "bones none")
    page.locator(".card").nth(1).wait_for(state="detached")
    assert listed(page) == ["0"]
    saved = pd.read_csv(download(page, tmp_path / "list.csv", "#download-list"))
    assert saved["text"].tolist() == [" │ ".join(shown)]


def test_a_row_leads_with_the_values_that_tell_its_class(page, tmp_path):
    table = loans(300)
    table.loc[0, ["debt", "job", "label"]] = [12.0, "nurse", "refused"]
    open_audit(page, tmp_path, table, "granted")
    values, told = (
        card(page, "0").locator(f".values > span:nth-of-type({place})").all_inner_texts()
        for place in ("odd", "even")
    )
    assert set(values[:2]) == {"debt: 12", "job: nurse"}
    assert told[values.index("job: nurse")] == "99% are “granted”"
