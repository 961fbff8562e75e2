"""`twotails export`: the cleaned labels, from the verdicts or from a review."""

import argparse
from dataclasses import fields

from twotails.api.result import carry_out, load
from twotails.cli.options import in_flags
from twotails.review.export.request import Request


def run(arguments: argparse.Namespace) -> None:
    request = Request(**{field.name: getattr(arguments, field.name) for field in fields(Request)})
    print(*map(in_flags, carry_out(load(arguments.folder), request).lines), sep="\n")
