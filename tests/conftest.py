import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from twotails.pipeline.warm import SOCKET_VARIABLE, server

# Test files run side by side, and threads that wait for a busy core slow them all.
os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Tests that run in the background of a script would pass on an order to ignore this signal.
signal.signal(signal.SIGINT, signal.default_int_handler)

LONGEST = ("test_slurm", "test_studies")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TWOTAILS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def real_data():
    if "TWOTAILS_DATA" not in os.environ:
        pytest.skip("set TWOTAILS_DATA to a folder with cifar10/, cifar100/, mnist/ and sst2/")
    return Path(os.environ["TWOTAILS_DATA"])


def pytest_configure(config):
    """Most workflow runs share one server, or importing libraries would be half of the time."""
    if sys.platform == "linux" and SOCKET_VARIABLE not in os.environ:
        config.add_cleanup(server.start().communicate)


@pytest.fixture(autouse=True)
def preloaded(request):
    if request.node.get_closest_marker("slow") and SOCKET_VARIABLE in os.environ:
        script = Path(__file__).with_name("preload.py")
        subprocess.run([sys.executable, "-Pm", "twotails.pipeline.warm", script], check=True)


@pytest.fixture(scope="module")
def no_shared_server():
    """For the tests of how a run starts by itself."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv(SOCKET_VARIABLE, raising=False)
        yield


def pytest_collection_modifyitems(items):
    """The longest files first, so that no worker is left alone with one at the end."""
    items.sort(
        key=lambda item: (item.path.stem not in LONGEST, item.path.parent.name != "workflow")
    )
