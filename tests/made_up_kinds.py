"""Small tables, sounds and sound models that the tests make for themselves."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import soundfile
import torch

from twotails.modalities.registry import MODALITIES
from twotails.store.stored import hold
from twotails.store.tables.data import INPUTS

PITCHES = {"low": 200, "middle": 700, "high": 2500}


def inputs_of(kind, contents):
    rows = [
        {"example_id": str(number), **MODALITIES[kind].check(content, 0)}
        for number, content in enumerate(contents)
    ]
    return hold(INPUTS, pa.Table.from_pylist(rows, INPUTS.schema), {"kind": kind})


def loans(count, seed=0):
    """A loan is refused where a debt is large, unless the job is safe. The rest is noise."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": np.where(rng.random(count) < 0.1, np.nan, rng.integers(18, 80, count)),
            **{f"reading_{letter}": rng.normal(size=count).round(3) for letter in "abcdef"},
            "town": rng.choice(["Ely", "Bath", "York", None], count),
            "debt": rng.lognormal(8, 2, count).round(),
            "job": rng.choice(["nurse", "actor", "miner"], count),
        }
    )
    is_refused = (table["debt"] > 2000) & (table["job"] != "nurse")
    return table.assign(label=np.where(is_refused, "refused", "granted"))


def tone(pitch, seconds=0.3, rate=8000, seed=0):
    rng, times = np.random.default_rng(seed), np.arange(int(seconds * rate)) / rate
    wave = np.sin(2 * np.pi * pitch * rng.uniform(0.95, 1.05) * times)
    return 0.5 * wave + rng.normal(0, 0.02, len(times))


def encoded(samples, rate=8000, form="WAV", **options):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format=form, **options)
    return file.getvalue()


def save_sound_model(folder, family="whisper"):
    import transformers as hub

    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    sizes |= {"intermediate_size": 16}
    torch.manual_seed(0)
    if family == "whisper":
        sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 16}
        sizes = {f"{part}_{key}": sizes[key] for part in ("encoder", "decoder") for key in sizes}
        model = hub.WhisperModel(hub.WhisperConfig(d_model=16, init_std=0.2, **sizes))
        extractor = hub.WhisperFeatureExtractor()
    elif family == "wav2vec2":
        config = hub.Wav2Vec2Config(conv_dim=[8] * 7, **sizes)
        model, extractor = hub.Wav2Vec2Model(config), hub.Wav2Vec2FeatureExtractor()
    else:
        model, extractor = hub.ASTModel(hub.ASTConfig(**sizes)), hub.ASTFeatureExtractor()
    model.save_pretrained(folder)
    extractor.save_pretrained(folder)
    return str(folder)
