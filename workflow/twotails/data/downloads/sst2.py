"""SST-2, from the Parquet files of GLUE on Hugging Face to GLUE's own TSV form."""

import re
from pathlib import Path

import pyarrow.parquet as pq

from twotails.data.downloads.faults import DamagedError, RefusedError, check_rows
from twotails.data.downloads.layout import TEXT_FILES
from twotails.store.files import hash_file, write_text

REPOSITORY = "nyu-mll/glue"
REVISION = "bcdcba79d07bc864c1c254ccfcedcce55bcc9a8c"  # Pinned, so that rows keep their numbers.
ROWS = {"train": 67_349, "validation": 872}  # GLUE withholds the labels of its test split.


def build_sst2(out: Path, scratch: Path) -> None:
    for split, name in TEXT_FILES.items():
        table = pq.read_table(_download(f"sst2/{split}-00000-of-00001.parquet", scratch))
        check_rows(f"its {split} split", len(table), ROWS[split])
        lines = [_line(row.get("sentence"), row.get("label")) for row in table.to_pylist()]
        write_text(out / name, "sentence\tlabel\n" + "".join(lines))


def _line(sentence: object, label: object) -> str:
    # GLUE's form has no quoting, so a tab or a line break would shift the cells.
    if not isinstance(sentence, str) or re.search(r"[\t\r\n]", sentence) or label not in (0, 1):
        raise RefusedError(f"{sentence!r} with label {label!r} is not one line labelled 0 or 1")
    return f"{sentence}\t{label}\n"


def _download(file: str, scratch: Path) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import OfflineModeIsEnabled

    url = hf_hub_url(REPOSITORY, file, repo_type="dataset", revision=REVISION)
    try:
        etag = get_hf_file_metadata(url).etag or ""
    except OfflineModeIsEnabled as error:
        raise RefusedError("HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE forbids downloads") from error
    path = Path(
        hf_hub_download(REPOSITORY, file, repo_type="dataset", revision=REVISION, cache_dir=scratch)
    )
    # The Hub gives a large file's SHA-256 as its ETag, but the client compares only the size.
    if re.fullmatch(r"[0-9a-f]{64}", etag) and hash_file(path) != etag:
        raise DamagedError(f"{file} does not have the SHA-256 that Hugging Face lists for it")
    return path
