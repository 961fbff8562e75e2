"""An export from start to end: plan the changes, write them, and say what was done."""

from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

from twotails.data.readers.wording import name_some
from twotails.errors import UserError
from twotails.review.applying import decisions_so_far, read_rivals
from twotails.review.decisions import read_decisions
from twotails.review.export.changes import DROPPED, RELABELLED, is_suspect, plan_changes
from twotails.review.export.cleaned import NOT_AUDITED, clean_table
from twotails.review.export.destination import check_destination, protected_places
from twotails.review.export.marks import mark_reviewed
from twotails.review.export.merges import read_merges, with_unaudited
from twotails.review.export.offset import Offset
from twotails.review.export.request import Request
from twotails.review.export.source import Source
from twotails.review.export.write import dropped_list_of, write_export
from twotails.review.fingerprints import with_fingerprints
from twotails.store.shelf import Shelf


@dataclass(frozen=True)
class Exported:
    table: pa.Table
    lines: list[str]
    """What the user should be told."""


def export(shelf: Shelf, source: Source, request: Request, results: Path | None) -> Exported:
    """`results` is the audit's own folder, if it has one."""
    verdicts = with_fingerprints(shelf.read("verdicts"), shelf["inputs"])
    verdicts = verdicts.merge(read_rivals(shelf))
    decisions = decisions_so_far(shelf)
    decisions |= read_decisions(request.decisions, verdicts) if request.decisions else {}
    merges = read_merges(request.merge, set(verdicts["label"]))
    verdicts = with_unaudited(verdicts, source.rows, merges) if merges else verdicts
    offset = Offset(shelf, request.offset, results) if request.offset else None
    spared = offset.acquit(verdicts, request.cut) if offset else frozenset()
    changes = plan_changes(verdicts, decisions, replace(request.policy, spared=spared), merges)
    advice = []
    if offset:
        if request.policy.acts and (count := len(spared - decisions.keys())):
            advice.append(
                f"{count:,} suspect(s) keep their label, which a model accepts once the cue is "
                "offset."
            )
        changes["sample_weight"], trial = offset.weigh(changes, spared)
        advice.append(trial)
    marks = mark_reviewed(changes, decisions, shelf)
    table = clean_table(source.rows, changes, marks, set(shelf.read("skipped")["example_id"]))

    relabelled, dropped = (
        changes.index[changes["change"] == kind] for kind in (RELABELLED, DROPPED)
    )
    applied = f"Applied {len(decisions):,} decision(s). " if request.decisions or decisions else ""
    lines = [f"{applied}{len(relabelled):,} relabelled, {len(dropped):,} dropped."]
    lines += [f"Dropped: {name_some(dropped)}."] * bool(len(dropped))
    lines += [f"Merged {old!r} into {new!r}." for old, new in merges.items()]
    if to := request.to:
        links = _check_places(to, source, request, results)
        lines += write_export(
            table, source, changes, merges=merges, to=to, links=links, verbatim=request.verbatim
        )
    if unaudited := table["verdict"].to_pylist().count(NOT_AUDITED):
        lines.append(
            f"{unaudited:,} row(s) were held out as the test set or lay outside the sample. They "
            f"are written {'merged' if merges else 'unchanged'}, with the verdict {NOT_AUDITED!r}."
        )
    unreviewed = (is_suspect(changes, None) & ~changes.index.isin(list(decisions))).sum()
    if unreviewed and not request.policy.acts:
        lines.append(
            f"{unreviewed:,} example(s) called mislabeled have no decision and keep their label. "
            "`accept_rest` relabels them."
        )
    return Exported(table, lines + advice)


def _check_places(to: Path, source: Source, request: Request, results: Path | None) -> Path:
    """Returns the folder for an image folder's links."""
    protected = protected_places(source, results, request.decisions)
    for file in (to, dropped_list_of(to)):
        check_destination(file, protected, overwrite=request.overwrite)
    links = request.links or to.with_name(f"{to.name}.images")
    if source.folder:
        if to.resolve().is_relative_to(links.resolve()) or links.is_file():
            raise UserError(f"{links} cannot hold the links. Give `links` a folder of its own.")
        check_destination(links, protected, overwrite=request.overwrite)
    elif request.links:
        raise UserError("`links` is for an image folder, and this audit read none. Leave it out.")
    return links
