"""Each family of image models gives the embedding that transformers documents, or a refusal."""

import json

import numpy as np
import pytest
import torch
import transformers as hub
from PIL import Image
from safetensors.torch import load_file, save_file

from made_up import png, save_image_model
from twotails.config.model import Model
from twotails.errors import UserError
from twotails.models.encoders import ImageEncoder

SIDE = 32
PIXELS = np.random.default_rng(0).integers(256, size=(3, SIDE, SIDE, 3), dtype=np.uint8)
LAYERS = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
LAYERS |= {"intermediate_size": 16}
VIT = LAYERS | {"image_size": SIDE, "patch_size": 8}
TEXT = LAYERS | {"vocab_size": 8}
STAGES = {"num_encoder_blocks": 2, "depths": [1, 1], "hidden_sizes": [8, 16]}
STAGES |= {"patch_sizes": [7, 3], "strides": [4, 2]}
SEGFORMER = STAGES | {"sr_ratios": [2, 1], "num_attention_heads": [1, 2], "mlp_ratios": [1, 1]}
SWIN = {"image_size": SIDE, "embed_dim": 8, "depths": [2, 2], "num_heads": [1, 2], "window_size": 4}
MOBILEVIT = {"hidden_sizes": [8, 8, 8], "neck_hidden_sizes": [8] * 7, "initializer_range": 0.4}
SQUARE = {"size": {"height": SIDE, "width": SIDE}}
CROPPED = {"size": {"shortest_edge": SIDE}, "crop_size": SQUARE["size"]}


def pooled(network, inputs):
    return network(**inputs).pooler_output


def projected(network, inputs):
    return network.get_image_features(**inputs).pooler_output


def averaged(*axes):
    return lambda network, inputs: network(**inputs).last_hidden_state.mean(axes)


def unmasked(network, inputs):
    network.config.mask_ratio = 0.0
    return network(**inputs).last_hidden_state[:, 0]


# The class, its config, its processor with options, and how its embedding is taken.
FAMILIES = {
    "mae": ("ViTMAE", VIT, "ViT", SQUARE, unmasked),
    "ijepa": ("IJepa", VIT, "ViT", SQUARE, averaged(1)),
    "segformer": ("Segformer", SEGFORMER, "Segformer", SQUARE, averaged(2, 3)),
    "segformer-tokens": (
        "Segformer",
        SEGFORMER | {"reshape_last_stage": False},
        "Segformer",
        SQUARE,
        averaged(1),
    ),
    "poolformer": ("PoolFormer", STAGES, "PoolFormer", CROPPED | {"crop_pct": 1}, averaged(2, 3)),
    "mobilevit": ("MobileViT", MOBILEVIT, "MobileViT", CROPPED, pooled),
    "swin": ("Swin", SWIN, "ViT", SQUARE, pooled),
    "clip": ("CLIP", {"vision_config": VIT, "text_config": TEXT}, "CLIP", CROPPED, projected),
    "siglip": ("Siglip", {"vision_config": VIT, "text_config": TEXT}, "Siglip", SQUARE, projected),
    "siglip2": (
        "Siglip2",
        {"vision_config": LAYERS | {"patch_size": 8, "num_patches": 16}, "text_config": TEXT},
        "Siglip2",
        {"patch_size": 8, "max_num_patches": 16},
        projected,
    ),
}


def save(folder, family):
    kind, sizes, processor, options, _ = FAMILIES[family]
    torch.manual_seed(0)
    getattr(hub, f"{kind}Model")(getattr(hub, f"{kind}Config")(**sizes)).save_pretrained(folder)
    getattr(hub, f"{processor}ImageProcessor")(**options).save_pretrained(folder)
    return folder


def save_timm_vit(folder):
    """As timm itself lays a model out."""
    import timm

    sizes = {"img_size": SIDE, "patch_size": 8, "embed_dim": 12, "depth": 1}
    network = timm.create_model("vit_tiny_patch16_224", num_classes=0, **sizes).eval()
    data = {"input_size": [3, SIDE, SIDE], "mean": [0.2, 0.4, 0.6], "std": [0.3, 0.2, 0.1]}
    config = {"architecture": "vit_tiny_patch16_224", "num_classes": 0, "model_args": sizes}
    (folder / "config.json").write_text(json.dumps(config | {"pretrained_cfg": data}))
    save_file(network.state_dict(), folder / "model.safetensors")
    return network, torch.tensor(data["mean"]), torch.tensor(data["std"])


def encoder_of(folder, precision="float32", **settings):
    return ImageEncoder(str(folder), Model(precision=precision, **settings), torch.device("cpu"), 1)


def embed(encoder, pixels=PIXELS):
    rows = [{"image": png(each), "path": None} for each in pixels]
    return np.concatenate([found for _, found in encoder.encode(rows)])


def assert_same(found, expected):
    """Beside how far the images lie apart, which in a random network may be very little."""
    expected = expected.detach().numpy()
    assert found.shape == expected.shape
    assert np.abs(found - expected).max() < 0.01 * np.abs(expected[0] - expected[1]).max()


@pytest.mark.parametrize("family", FAMILIES)
def test_the_embedding_is_that_of_the_models_own_processor_and_pooling(tmp_path, family):
    encoder = encoder_of(save(tmp_path, family))
    processor = hub.AutoImageProcessor.from_pretrained(tmp_path)
    inputs = processor([Image.fromarray(each) for each in PIXELS], return_tensors="pt")
    assert encoder.side == SIDE
    assert_same(
        embed(encoder), FAMILIES[family][-1](hub.AutoModel.from_pretrained(tmp_path), inputs)
    )
    np.testing.assert_array_equal(full := embed(encoder), embed(encoder))
    half = embed(encoder_of(tmp_path, "bfloat16"))
    assert np.linalg.norm(half - full) <= 0.05 * np.linalg.norm(full)


def test_a_timm_model_gets_its_own_mean_deviation_and_size(tmp_path):
    network, mean, std = save_timm_vit(tmp_path)
    images = ((torch.tensor(PIXELS) / 255 - mean) / std).permute(0, 3, 1, 2)
    assert_same(embed(encoder_of(tmp_path)), network(images))
    with pytest.raises(UserError, match=r"images of 24 px .* to its own size, 32\."):
        embed(encoder_of(tmp_path, image_size=24))


@pytest.mark.parametrize("family", ["clip", "siglip2", "mae"])
def test_a_size_between_patches_leaves_no_edge_unseen(tmp_path, family):
    encoder, marked = encoder_of(save(tmp_path, family), image_size=23), PIXELS.copy()
    marked[:, -3:, -3:] = 0
    assert encoder.side == 24
    assert (np.abs(embed(encoder, marked) - embed(encoder)).max(axis=1) > 1e-4).all()


def test_another_order_of_colours_has_another_cache(tmp_path):
    flipped = encoder_of(save(tmp_path, "mobilevit")).identity
    hub.MobileViTImageProcessor(do_flip_channel_order=False, **CROPPED).save_pretrained(tmp_path)
    assert encoder_of(tmp_path).identity != flipped


@pytest.mark.parametrize(
    ("family", "lost"),
    [("dinov2", "cls_token"), ("dinov2", "key.weight"), ("resnet", "running_var")],
)
def test_a_missing_weight_is_refused(tmp_path, family, lost):
    save_image_model(tmp_path, family)
    weights = load_file(tmp_path / "model.safetensors")
    del weights[next(key for key in weights if key.endswith(lost))]
    save_file(weights, tmp_path / "model.safetensors")
    with pytest.raises(UserError, match="lack weights that its embedding needs: 1 are missing"):
        encoder_of(tmp_path, image_size=SIDE)


def test_a_model_of_videos_is_refused(tmp_path):
    hub.VideoMAEModel(hub.VideoMAEConfig(num_frames=2, **VIT)).save_pretrained(tmp_path)
    hub.ViTImageProcessor(**SQUARE).save_pretrained(tmp_path)
    with pytest.raises(UserError, match="gives no embedding of images"):
        embed(encoder_of(tmp_path))
