"""Notice text in another language than an English model's, by the model's own vocabulary."""

import re
from typing import Any

# Common in English, and no word of the other large languages.
ENGLISH_MARKS = frozenset(
    re.findall(r"\w+", "the and that this with from you your have what which would they it my how")
)
ENGLISH_WORDS = ["because", "without", "through", "already", "should", "people"]
OTHER_WORDS = ["porque", "cuando", "nicht", "werden", "cette", "aussi", "anche", "который"]
SHORTEST_WORD = 4
MUCH_IS_FOREIGN = 0.5
OTHER_LANGUAGES_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def warn_of_language(tokenizer: Any, sample: list[str]) -> list[str]:
    """A text is foreign if it has no English mark, and the model lacks most of its words."""
    is_english_model = (
        len(_whole(tokenizer, ENGLISH_WORDS)) == len(ENGLISH_WORDS)
        and len(_whole(tokenizer, OTHER_WORDS)) < len(OTHER_WORDS) / 2
    )
    if not is_english_model:
        return []
    unmarked = [
        [word for word in words if len(word) >= SHORTEST_WORD]
        for words in map(_words, sample)
        if ENGLISH_MARKS.isdisjoint(words)
    ]
    known = _whole(tokenizer, list({word for words in unmarked for word in words}))
    foreign = sum(sum(word in known for word in words) < len(words) / 2 for words in unmarked)
    if foreign < MUCH_IS_FOREIGN * len(sample):
        return []
    return [
        f"About {foreign / len(sample):.0%} of the texts do not read as English, and the model "
        "knows only English, so right labels will pass for wrong. Set `model.backbone` to a model "
        f"for their language, such as {OTHER_LANGUAGES_MODEL}."
    ]


def _words(text: str) -> list[str]:
    """Not by `\\w`, which leaves out the vowel signs of Indic scripts."""
    chunks = re.findall(r"[^\s!-@\[-`{-~\u2010-\u2027]+", text[:500].lower())
    return [chunk for chunk in chunks if any(map(str.isalpha, chunk))]


def _whole(tokenizer: Any, words: list[str]) -> set[str]:
    """Those that are one known token."""
    if not words:
        return set()
    pieces = tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
    return {
        word
        for word, tokens in zip(words, pieces, strict=True)
        if len(tokens) == 1 and tokens[0] != tokenizer.unk_token_id
    }
