"""A model's first use, when nothing of it is cached, against a hub on this machine."""

import os
import subprocess
import sys
from threading import Thread

import pytest

from data_hosts import Host, serve_model
from made_up import save_image_model, save_text_model

pytestmark = pytest.mark.slow

# In a process of its own, since the hub's client reads its settings on import.
SCRIPT = """
import sys, numpy as np, torch
from twotails.config.model import Model
from twotails.models.encoders import ImageEncoder, TextEncoder
from twotails.models.trial import try_model
from twotails.store.stored import hold
from twotails.store.tables.data import INPUTS

def download(name, kind):
    row = {"text": ["a film"], "image": [b"P1 1 1 0 "], "example_id": ["0"], "content_hash": [""]}
    try_model(Model(backbone=name, image_size=32), hold(INPUTS, row, {"kind": kind}))

def embed(name):
    return next(TextEncoder(name, Model(), cpu, 1).encode([{"text": "a good film"}]))[1]

def identify(name):
    return ImageEncoder(name, Model(), cpu, 1).identity

cpu, (step, folder) = torch.device("cpu"), sys.argv[1:]
if step == "download":
    download("lab/text", "text")
    download("lab/image", "image")
else:
    np.testing.assert_array_equal(embed("lab/text"), embed(f"{folder}/text"))
    assert identify("lab/image") == identify(f"{folder}/image")
"""


@pytest.fixture
def hub(tmp_path):
    """Gives the paths that it was asked for, and a way to run a step of SCRIPT against it."""
    server = Host()
    for kind, save in (("text", save_text_model), ("image", save_image_model)):
        (tmp_path / kind).mkdir()
        save(tmp_path / kind)
        serve_model(server, f"lab/{kind}", tmp_path / kind)
    Thread(target=server.serve_forever, daemon=True).start()
    environment = {name: value for name, value in os.environ.items() if "HF_" not in name} | {
        "HF_HOME": str(tmp_path / "cache"),
        "HF_ENDPOINT": server.url,
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "no_proxy": "127.0.0.1",
    }

    def run(step):
        subprocess.run([sys.executable, "-c", SCRIPT, step, tmp_path], env=environment, check=True)

    yield server.asked, run
    server.shutdown()
    server.server_close()


def test_a_model_is_whole_on_its_first_use(hub):
    _, run = hub
    run("use")


def test_a_downloaded_model_needs_no_hub(hub):
    asked, run = hub
    run("download")
    assert asked
    asked.clear()
    run("use")
    assert asked == []
