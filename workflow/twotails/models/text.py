"""A pretrained text network, pooled as its own files say."""

from typing import Any

import torch
from torch import Tensor, nn

from twotails.errors import UserError
from twotails.models.hub import load_network, load_tokenizer, refusing, require_weights
from twotails.models.pooling import POOLINGS
from twotails.models.recipe import ADVICE, load_dense, read_recipe
from twotails.models.tokens import PADDING

SMALLEST_GROUP, MOST_GROUPS = 8, 4


def load_text_network(name: str) -> "PooledText | SelfPooledText":
    """From tokens to embeddings."""
    network, missing = load_network(name)
    kind = SelfPooledText if _pools_itself(network) else PooledText
    return _tried(kind(name, network), network, missing)


def load_text_classifier(name: str, classes: int, device: torch.device) -> nn.Module:
    """From tokens to logits, with a new head."""
    network, missing = load_network(name)
    if _pools_itself(network):
        raise UserError(
            f"{name!r} cannot be fine-tuned, since VoG needs a network that takes token "
            "embeddings and gives their states. Set `model.name` to pretrained."
        )
    if device.type == "cuda":
        # The backward passes of the fused kernels add up in an order that varies.
        network.set_attn_implementation("eager")
    return _tried(PooledText(name, network, classes), network, missing)


def _pools_itself(network: Any) -> bool:
    is_dual = hasattr(network, "get_text_features")
    return is_dual or network.config.model_type in ("dpr", "clip_text_model")


def _tried(model: Any, network: nn.Module, missing: set[str]) -> Any:
    require_weights(model.name, network, missing, lambda: model(torch.arange(4)[None]))
    return model


class SelfPooledText(nn.Module):
    """DPR, and the text side of CLIP and its kin."""

    def __init__(self, name: str, network: Any) -> None:
        super().__init__()
        self.name, self.encoder = name, network
        self.tokenizer = load_tokenizer(name)

    def forward(self, tokens: Tensor) -> Tensor:
        config = self.encoder.config
        lists = {"input_ids": [row[row != PADDING].tolist() for row in tokens.cpu()]}
        if config.model_type.startswith("siglip"):
            # It was trained on padding to its full length, unmasked, and reads the last place.
            length = config.text_config.max_position_embeddings
            options = {
                "padding": "max_length",
                "max_length": length,
                "return_attention_mask": False,
            }
        else:
            options = {"padding_side": "right", "return_attention_mask": True}
        with refusing(self.name, "text", ADVICE):
            inputs = self.tokenizer.pad(lists, return_tensors="pt", **options).to(tokens.device)
            return getattr(self.encoder, "get_text_features", self.encoder)(**inputs).pooler_output


class PooledText(nn.Module):
    """The last layer pooled over a text's tokens, the model's dense layers, then `head`."""

    def __init__(self, name: str, network: Any, classes: int | None = None) -> None:
        super().__init__()
        if network.main_input_name != "input_ids":
            raise UserError(f"the data is text, but {name!r} is not a text model.")
        # A T5 that was saved without its decoder no longer says that it has one.
        has_decoder = network.config.is_encoder_decoder or hasattr(network, "decoder")
        self.encoder = network.get_encoder() if has_decoder else network
        self.name, recipe = name, read_recipe(name)
        self.poolings = recipe.poolings
        self.dense = nn.Sequential(*(load_dense(name, each) for each in recipe.dense_folders))
        self.head: nn.Module = nn.Identity()
        if classes:
            with torch.no_grad():
                self.head = nn.Linear(self(torch.arange(4)[None]).shape[1], classes)
            self.width: int = self.encoder.get_input_embeddings().embedding_dim

    def embed_tokens(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Token embeddings, and which of them are not padding."""
        ids, is_token = _trim(tokens)
        return self.encoder.get_input_embeddings()(ids), is_token

    def pool(self, inputs: Tensor, is_token: Tensor) -> Tensor:
        """`inputs` are tokens or their embeddings.

        A CPU takes texts of like length together, so that it computes little padding.
        """
        if not inputs.is_cpu or len(inputs) <= SMALLEST_GROUP:
            return self.head(self._embed(inputs, is_token))
        lengths, order = is_token.sum(dim=1).clamp(min=1).sort(stable=True)
        count = min(MOST_GROUPS, len(order) // SMALLEST_GROUP)
        pooled = [
            self._embed(inputs[group, : sizes[-1]], is_token[group, : sizes[-1]])
            for group, sizes in zip(order.chunk(count), lengths.chunk(count), strict=True)
        ]
        return self.head(torch.cat(pooled)[order.argsort()])

    def _embed(self, inputs: Tensor, is_token: Tensor) -> Tensor:
        given = {"inputs_embeds" if inputs.is_floating_point() else "input_ids": inputs}
        with refusing(self.name, "text", ADVICE):
            states = self.encoder(**given, attention_mask=is_token.long()).last_hidden_state
            pooled = [POOLINGS[mode](states, is_token) for mode in self.poolings]
            return self.dense(torch.cat(pooled, dim=1))

    def forward(self, tokens: Tensor) -> Tensor:
        return self.pool(*_trim(tokens))


def _trim(tokens: Tensor) -> tuple[Tensor, Tensor]:
    if tokens.is_cpu:  # Elsewhere, reading the length would wait for the device.
        tokens = tokens[:, : max(int((tokens != PADDING).sum(dim=1).max()), 1)]
    return tokens.clamp(min=0).long(), tokens != PADDING
