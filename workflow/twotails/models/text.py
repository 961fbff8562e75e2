"""Text as tokens, and a BERT-style network that pools them."""

import re
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

from twotails.errors import UserError
from twotails.models.hub import load_network, load_tokenizer

PADDING = -1
MUCH_IS_CUT = 0.1
SMALLEST_GROUP, MOST_GROUPS = 8, 4
# The cards of these models ask for it before a text whose embedding is used as features.
E5_NAME, E5_PROMPT = re.compile(r"intfloat/(multilingual-)?e5-(small|base|large)(-v2)?"), "query: "


class Tokenizer:
    def __init__(self, name: str, max_tokens: int) -> None:
        self.pretrained = load_tokenizer(name)
        self.max_tokens = min(max_tokens, self.pretrained.model_max_length)
        self.prompt = E5_PROMPT if E5_NAME.fullmatch(name) else ""

    def encode(self, texts: list[str], length: int | None = None) -> np.ndarray:
        """Shape (texts, `length` or the longest), filled up with PADDING."""
        lists = self._tokenize(texts, self.max_tokens)
        lengths = np.array([len(tokens) for tokens in lists])
        padded = np.full((len(lists), length or lengths.max()), PADDING, dtype=np.int32)
        padded[np.arange(padded.shape[1]) < lengths[:, None]] = np.concatenate(lists)
        return padded

    def count(self, batches: Iterable[list[str]]) -> np.ndarray:
        """Each text's number of tokens, up to one more than are kept."""
        lists = (self._tokenize(texts, self.max_tokens + 1) for texts in batches)
        return np.array([len(tokens) for batch in lists for tokens in batch])

    def _tokenize(self, texts: list[str], most: int) -> list[list[int]]:
        prompted = [self.prompt + text for text in texts]
        return self.pretrained(prompted, truncation=True, max_length=most)["input_ids"]

    def warn_of_cuts(self, counts: np.ndarray) -> list[str]:
        share = np.mean(counts > self.max_tokens)
        if share < MUCH_IS_CUT:
            return []
        return [
            f"{share:.0%} of the texts are cut off after {self.max_tokens} tokens. If their ends "
            "decide the label, raise `model.max_tokens` or choose a model for longer text."
        ]


class PooledText(nn.Module):
    """The mean of the last layer over a text's tokens, then `head`."""

    def __init__(self, name: str, classes: int | None = None) -> None:
        super().__init__()
        network, _ = load_network(name)
        if network.main_input_name != "input_ids":
            raise UserError(f"the data is text, but {name!r} is not a text model.")
        self.encoder = network.get_encoder() if network.config.is_encoder_decoder else network
        self.width: int = self.encoder.get_input_embeddings().embedding_dim
        self.head = nn.Linear(network.config.hidden_size, classes) if classes else nn.Identity()

    def embed_tokens(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Token embeddings, and which of them are not padding."""
        if tokens.is_cpu:
            # Elsewhere, reading the length would wait for the device.
            tokens = tokens[:, : max(int((tokens != PADDING).sum(dim=1).max()), 1)]
        return self.encoder.get_input_embeddings()(tokens.clamp(min=0)), tokens != PADDING

    def pool(self, embeddings: Tensor, is_token: Tensor) -> Tensor:
        """A CPU takes texts of like length together, so that it computes little padding."""
        if not embeddings.is_cpu or len(embeddings) <= SMALLEST_GROUP:
            return self.head(self._mean_state(embeddings, is_token))
        lengths, order = is_token.sum(dim=1).clamp(min=1).sort(stable=True)
        count = min(MOST_GROUPS, len(order) // SMALLEST_GROUP)
        pooled = [
            self._mean_state(embeddings[group, : sizes[-1]], is_token[group, : sizes[-1]])
            for group, sizes in zip(order.chunk(count), lengths.chunk(count), strict=True)
        ]
        return self.head(torch.cat(pooled)[order.argsort()])

    def _mean_state(self, embeddings: Tensor, is_token: Tensor) -> Tensor:
        states = self.encoder(inputs_embeds=embeddings, attention_mask=is_token.long())
        total = (states.last_hidden_state * is_token[..., None]).sum(dim=1)
        return total / is_token.sum(dim=1, keepdim=True).clamp(min=1)

    def forward(self, tokens: Tensor) -> Tensor:
        return self.pool(*self.embed_tokens(tokens))
