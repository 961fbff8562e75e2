"""The README's commands, word for word. The first has test_default_config.py to itself."""

import pandas as pd
import pytest

from made_up import write_image_folder
from projects import FIRST_COMMAND, checkout_in, readme_commands, run

pytestmark = pytest.mark.slow


def test_the_commands_for_ones_own_data_and_for_a_study(tmp_path):
    checkout_in(tmp_path)
    write_image_folder(tmp_path / "my_data", count=45)
    commands = readme_commands()
    assert commands[:2] == [FIRST_COMMAND, ["envs/run", "pytest"]]
    for command in commands[2:]:
        run(command, tmp_path)
    assert (tmp_path / "audit/results/audit/report.html").is_file()
    assert len(pd.read_csv(tmp_path / "cleaned.csv")) == 45
    assert (tmp_path / "study/results/linear/tables/claims.md").is_file()
