"""Load pretrained models, by their Hugging Face name or from a folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from twotails.errors import UserError

# Besides its special tokens, a tokenizer made without its files has at most a mark for spaces.
WORDS_OF_AN_EMPTY_TOKENIZER = 1


@contextmanager
def _quietly() -> Iterator[None]:
    """The caller's own models keep their messages and progress bars."""
    logging = transformers.logging
    verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if has_bars:
            logging.enable_progress_bar()


@_quietly()
def load_pretrained(load: Callable[..., Any], name: str, **options: Any) -> Any:
    """From the local cache where it is there, so that a second run needs no network."""
    source = str(Path(name).expanduser())
    options |= {"trust_remote_code": False}
    try:
        try:
            return load(source, local_files_only=True, **options)
        except (OSError, ValueError):
            return load(source, **options)
    except Exception as error:
        # The hub, its HTTP client and each model's loader all have errors of their own.
        cause = str(error).strip().partition("\n")[0]
        raise UserError(
            f"the model {name!r} could not be loaded ({cause}) Check its name. Without a network, "
            "download it elsewhere and give its folder as `model.backbone`, or bring embeddings in "
            "a `features_column`. Images can also do without: set `model.name` to small_cnn."
        ) from None


def load_network(name: str) -> tuple[Any, set[str]]:
    """The network without its head, and the names of any weights that its files lack."""
    with torch.random.fork_rng(devices=[]):
        # Weights that are missing are drawn at random; alike each time, or the cache would miss.
        torch.manual_seed(0)
        network, report = load_pretrained(
            transformers.AutoModel.from_pretrained,
            name,
            output_loading_info=True,
            dtype=torch.float32,
        )
    return network.eval(), set(report["missing_keys"])


def load_image_processor(name: str) -> Any:
    return load_pretrained(transformers.AutoImageProcessor.from_pretrained, name)


def load_tokenizer(name: str) -> Any:
    return load_pretrained(_tokenizer_with_words, name)


def _tokenizer_with_words(source: str, **options: Any) -> Any:
    """Given only a model's config, transformers quietly makes one that knows no word."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
    words = tokenizer.get_vocab().keys() - set(tokenizer.all_special_tokens)
    if len(words) <= WORDS_OF_AN_EMPTY_TOKENIZER:
        raise OSError("Its tokenizer's files, such as tokenizer.json or vocab.txt, are missing.")
    return tokenizer
