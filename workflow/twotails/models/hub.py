"""Load pretrained models, by their Hugging Face name or from a folder."""

from pathlib import Path
from typing import Any

import torch
import transformers

from twotails.errors import UserError


def load_pretrained(loader: Any, name: str, **options: Any) -> Any:
    """From the local cache where it is there, so that a second run needs no network."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source = str(Path(name).expanduser())
    options |= {"trust_remote_code": False}
    try:
        try:
            return loader.from_pretrained(source, local_files_only=True, **options)
        except (OSError, ValueError):
            return loader.from_pretrained(source, **options)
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
            transformers.AutoModel, name, output_loading_info=True, dtype=torch.float32
        )
    return network.eval(), set(report["missing_keys"])


def download(name: str, kind: str) -> None:
    """Loading is the one sure way to fetch just the files that loading needs."""
    load_network(name)
    preparer = transformers.AutoImageProcessor if kind == "image" else transformers.AutoTokenizer
    load_pretrained(preparer, name)
