"""The names that people give to columns, files and folders."""

import re

LABEL_WORDS = {"label", "labels", "class", "category", "target", "sentiment", "intent"}
ID_NAMES = ("example_id", "id", "sample_id", "row_id", "uid", "uuid", "guid", "idx")
TEXT_NAMES = {"text", "sentence"}
LIKELY_TEXT_WORDS = TEXT_NAMES | {
    *("review", "content", "body", "message", "tweet", "comment", "document", "utterance"),
}
OTHER_INPUT_NAMES = {"image", "img", "path", "file", "filename", "embedding", "features"}

SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
SYSTEM_NAMES = {
    *("__macosx", "__pycache__", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r"),
    *("$recycle.bin", "system volume information", "lost+found", "@eadir"),
}


def words_of(name: str) -> list[str]:
    """`Fine Label`, `fine_label` and `fineLabel` all give `["fine", "label"]`."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def plain(name: str) -> str:
    return "_".join(words_of(name))


def is_label_name(name: str) -> bool:
    return plain(name) == "y" or not LABEL_WORDS.isdisjoint(words_of(name))


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.casefold() in SYSTEM_NAMES
