"""Hand the config from the process that submits jobs to the jobs themselves.

On its node, Snakemake reads the config files again, and they may have been edited since.
"""

import base64
import json
import os
import zlib
from itertools import count
from typing import Any

# A workflow may use ours as a module several times, and does so in the same order on a node.
_uses = count()


def freeze(config: dict[str, Any], *, is_job: bool) -> dict[str, Any]:
    """The config as it was when the run began. It travels in the environment."""
    variable = f"TWOTAILS_FROZEN_CONFIG_{next(_uses)}"
    if is_job and variable in os.environ:
        return json.loads(zlib.decompress(base64.b64decode(os.environ[variable])))
    text = json.dumps(config, default=str)
    os.environ[variable] = base64.b64encode(zlib.compress(text.encode())).decode()
    return config
