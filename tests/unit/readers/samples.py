"""Small files for the readers' tests."""

import csv
import io
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image


def picture(seed=0, size=(8, 6)):
    pixels = np.random.default_rng(seed).integers(256, size=(*size[::-1], 3), dtype=np.uint8)
    return Image.fromarray(pixels)


def encoded(image, image_format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, image_format, **options)
    return buffer.getvalue()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_images(root, *names):
    for seed, name in enumerate(names):
        write(root / name, encoded(picture(seed, size=(8 + seed, 6))))
    return root


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **options}).writerows(rows)
    return text.getvalue()


def write_table(path, class_names=None, **columns):
    """In the format that the name's ending gives."""
    rows = list(zip(*columns.values(), strict=True))
    if path.suffix == ".jsonl":
        lines = [json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in rows]
        return write(path, "".join(lines))
    if path.suffix != ".parquet":
        return write(
            path, as_csv([columns, *rows], delimiter="," if path.suffix == ".csv" else "\t")
        )
    table = pa.table(columns)
    if class_names:
        features = {key: {"_type": "ClassLabel", "names": v} for key, v in class_names.items()}
        header = json.dumps({"info": {"features": features}})
        table = table.replace_schema_metadata({"huggingface": header})
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table, path, row_group_size=3)
    return path


def embedded_images(count, start=0):
    return [{"bytes": encoded(picture(start + n)), "path": None} for n in range(count)]


def texts(count):
    return [f"sentence number {number}" for number in range(count)]
