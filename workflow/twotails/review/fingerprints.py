"""What ties a decision to its example. Row numbers alone would match in any data set."""

import json

import pandas as pd

from twotails.store.files import hash_text
from twotails.store.stored import Stored

# Stored in users' decisions files and browsers, so the recipe must never change.
PREFIX = "x"  # A spreadsheet would read 123456e78901 as a number.
HEX_DIGITS = 12


def fingerprint(example_id: str, content_hash: str, label: str) -> str:
    return PREFIX + hash_text(json.dumps([example_id, content_hash, label]))[:HEX_DIGITS]


def with_fingerprints(verdicts: pd.DataFrame, inputs: Stored) -> pd.DataFrame:
    hashes = inputs.read(["example_id", "content_hash"])
    table = verdicts.merge(hashes, on="example_id", validate="1:1")
    parts = (table[name].tolist() for name in ("example_id", "content_hash", "label"))
    return table.assign(fingerprint=list(map(fingerprint, *parts)))
