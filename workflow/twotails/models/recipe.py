"""How a text model is meant to be read, from the files that sentence-transformers keeps with it."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import nn

from twotails.models.hub import find_file, refusing
from twotails.models.pooling import POOLINGS

# E5 asks for this before a text whose embedding is used as features, but only on its card.
E5_PROMPT, ON_E5_CARD = "query: ", 'Use "query: " prefix if you want to use embeddings as features'
E5_NAME = re.compile(r"(^|[_-])e5-(small|base|large)(-v2|-unsupervised)?$", re.IGNORECASE)
OLDER_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
ADVICE = "Choose another `model.backbone`, or bring its embeddings in a `features_column`."


@dataclass(frozen=True)
class Recipe:
    prompt: str = ""
    is_lower_case: bool = False
    most_tokens: int | None = None
    poolings: tuple[str, ...] = ("mean",)
    dense_folders: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def read_recipe(name: str) -> Recipe:
    """The model's config must have been loaded, so that its name is known to be right."""
    recipe = Recipe(prompt=E5_PROMPT if _is_e5(name) else "")
    with refusing(name, "text", ADVICE):
        try:
            modules = _read_json(name, "modules.json")
        except OSError:
            warning = (
                f"The hub could not be asked how {name!r} is pooled, so the mean of its tokens is "
                "taken. If its card says otherwise, audit again with a network, in a new folder."
            )
            return replace(recipe, warnings=(warning,))
        return _follow(name, modules, recipe.prompt) if modules else recipe


def _follow(name: str, modules: list[dict[str, Any]], prompt: str) -> Recipe:
    kinds = [module["type"].rpartition(".")[2] for module in modules]
    # A last scaling to unit length is left out: it changes no direction.
    if not re.fullmatch("Transformer Pooling( Dense)*( Normalize)?", " ".join(kinds)):
        raise ValueError(f"its modules are {', '.join(kinds)}")
    if not (pooling := _read_json(name, f"{modules[1]['path']}/config.json")):
        raise ValueError(f"{modules[1]['path']}/config.json is missing")
    modes = pooling.get("pooling_mode") or [
        mode for flag, mode in OLDER_FLAGS.items() if pooling.get(flag)
    ]
    modes = [modes] if isinstance(modes, str) else modes or ["mean"]
    if unknown := set(modes) - POOLINGS.keys():
        raise ValueError(f"it pools by {unknown.pop()!r}")
    overall = _read_json(name, "config_sentence_transformers.json")
    prompts = overall.get("prompts") or {}
    uses = overall.get("default_prompt_name"), "classification", "Classification"
    prompt = next(filter(None, map(prompts.get, uses)), prompt)
    if prompt and not pooling.get("include_prompt", True):
        raise ValueError("it leaves its prompt out of the pooling")
    reading = _read_json(name, "sentence_bert_config.json")
    return Recipe(
        prompt,
        bool(reading.get("do_lower_case")),
        reading.get("max_seq_length"),
        tuple(modes),
        tuple(each["path"] for each, kind in zip(modules, kinds, strict=True) if kind == "Dense"),
    )


def load_dense(name: str, folder: str) -> nn.Sequential:
    """A layer that follows the pooling, as in LaBSE and Sentence-T5."""
    with refusing(name, "text", ADVICE):
        config = _read_json(name, f"{folder}/config.json")
        if file := find_file(name, f"{folder}/model.safetensors"):
            weights = safetensors.torch.load_file(file)
        elif file := find_file(name, f"{folder}/pytorch_model.bin"):
            weights = torch.load(file, map_location="cpu", weights_only=True)
        else:
            raise ValueError(f"the weights of {folder} are missing")
        if config.get("use_residual"):
            raise ValueError(f"{folder} is a residual layer")
        linear = nn.Linear(config["in_features"], config["out_features"], config.get("bias", True))
        nn.ModuleDict({"linear": linear}).load_state_dict(weights)
        activation = config.get("activation_function", "Tanh").rpartition(".")[2]
        return nn.Sequential(linear, getattr(nn, activation)())


def _is_e5(name: str) -> bool:
    card = Path(name).expanduser() / "README.md"
    on_card = card.is_file() and ON_E5_CARD in card.read_text(encoding="utf-8", errors="replace")
    # Only the model's own name counts, and not that of a folder far above it.
    return on_card or bool(E5_NAME.search(Path(name.partition("/snapshots/")[0]).name))


def _read_json(name: str, file: str) -> Any:
    path = find_file(name, file)
    return json.loads(path.read_bytes()) if path else {}
