"""Hand the config from the process that submits jobs to the jobs themselves.

On its node, Snakemake reads the config files again, and they may have been edited since.
"""

import base64
import json
import os
import zlib
from collections.abc import Callable
from itertools import count
from typing import Any

# A workflow may use ours as a module several times, and does so in the same order on a node.
_uses = count()


def freeze(make: Callable[[], dict[str, Any]], *, is_job: bool) -> dict[str, Any]:
    """What `make` gave when the run began. It travels in the environment."""
    variable = f"TWOTAILS_FROZEN_CONFIG_{next(_uses)}"
    if is_job and variable in os.environ:
        return json.loads(zlib.decompress(base64.b64decode(os.environ[variable])))
    made = make()
    text = json.dumps(made, default=str)
    os.environ[variable] = base64.b64encode(zlib.compress(text.encode())).decode()
    return made
