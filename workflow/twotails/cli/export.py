"""`twotails export`: the cleaned labels, from the verdicts or from a review."""

import argparse

from twotails.cli.destination import check_destination, protected_places
from twotails.errors import UserError
from twotails.pipeline.finished import open_audit
from twotails.review.decisions import read_decisions
from twotails.review.export.changes import DROPPED, RELABELLED, Policy, is_suspect, plan_changes
from twotails.review.export.source import read_source
from twotails.review.export.write import SUFFIXES, write_export


def run(arguments: argparse.Namespace) -> None:
    policy, to = _policy(arguments), arguments.to
    if to.suffix.lower() not in SUFFIXES or to.is_dir():
        raise UserError(f"cannot write {to}. Give --to a file that ends in .csv or .parquet.")
    audit = open_audit(arguments.folder)
    decisions = read_decisions(arguments.decisions, audit.verdicts) if arguments.decisions else {}
    source = read_source(audit.data)

    protected = protected_places(audit, source, arguments.decisions)
    check_destination(to, protected, overwrite=arguments.overwrite)
    links = arguments.links or to.with_name(f"{to.name}.images")
    if source.folder:
        if to.resolve().is_relative_to(links.resolve()) or links.is_file():
            raise UserError(f"{links} cannot hold the links. Give --links a folder of its own.")
        check_destination(links, protected, overwrite=arguments.overwrite)
    elif arguments.links:
        raise UserError("--links is for an image folder, and this audit read none. Leave it out.")

    changes = plan_changes(audit.verdicts, decisions, policy)
    notes = write_export(
        source, changes, audit.skipped, to=to, links=links, verbatim=arguments.verbatim
    )
    relabelled, dropped = ((changes["change"] == kind).sum() for kind in (RELABELLED, DROPPED))
    applied = f"Applied {len(decisions):,} decision(s). " if arguments.decisions else ""
    print(f"{applied}{relabelled:,} relabelled, {dropped:,} dropped.", *notes, sep="\n")
    unreviewed = (is_suspect(changes, None) & ~changes.index.isin(list(decisions))).sum()
    if unreviewed and not policy.acts:
        print(
            f"{unreviewed:,} example(s) called mislabeled have no decision and keep their label. "
            "--accept-rest relabels them."
        )


def _policy(arguments: argparse.Namespace) -> Policy:
    acts = not arguments.decisions or arguments.accept_rest or arguments.drop
    if arguments.cut is not None and not 0 < arguments.cut < 1:
        raise UserError("--cut is a probability, such as 0.8. Give one between 0 and 1.")
    if arguments.cut is not None and not acts:
        raise UserError(
            "--cut chooses among the examples without a decision, which --decisions leaves alone. "
            "Add --accept-rest or --drop, or leave --cut out."
        )
    return Policy(acts=acts, drops=arguments.drop, cut=arguments.cut)
