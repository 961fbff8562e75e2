"""Seconds on one core of a recent CPU, for one example, with the default models."""

from twotails.config.model import Model

EMBED_SECONDS = {"image": 0.09, "text": 0.01, "features": 0.0}
EPOCH_SECONDS = {
    "pretrained": 0.00004,
    "mlp": 0.0002,
    "small_cnn": 0.0012,
    "resnet9": 0.04,
    "wide_resnet": 0.6,
    "finetune": 0.1,
}
SCORE_SECONDS = 0.003
READ_SECONDS = 0.01
RETRAINED_VARIANTS = 5


def epoch_seconds(model: Model) -> float:
    """The user's own model is taken for a ResNet-9, or on embeddings for an MLP."""
    return EPOCH_SECONDS.get(model.name, EPOCH_SECONDS["mlp" if model.embeds else "resnet9"])
