import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from twotails.config.experiment import Config, StageSettings
from twotails.config.loading import load, validate
from twotails.errors import UserError
from twotails.pipeline.plan import Plan
from twotails.pipeline.stage_keys import STAGES

ROOT = Path(__file__).parents[2]
DIGITS = {"data": {"name": "digits"}}


def configure(**experiment):
    return validate(Config, {"experiments": [DIGITS | experiment]}, "config")


def slices(**experiment):
    plan = Plan(configure(**experiment))
    plan.stamps = plan.stamp_sources()
    return {stage: plan.settings(stage, SimpleNamespace(experiment="audit")) for stage in STAGES}


@pytest.mark.parametrize(
    ("experiment", "message"),
    [
        (
            {"split_b": {"lerning_rate": 1}},
            r"experiments\[0\].split_b.*'lerning_rate'.*'learning_rate'",
        ),
        ({"split_a": {"epochs": 0}}, r"split_a.epochs: .*greater than 0"),
        ({"model": {"name": "wide_resnet", "depth": 12}}, r"6n \+ 4"),
        ({"second_split": False}, "needs `second_split` or `augmented.policies`"),
        ({"data": {}}, "needs `data.path`"),
        ({"name": "../up"}, "name"),
        ({"seeds": [1, 1]}, "1 is there 2 times"),
    ],
)
def test_mistakes_are_named(experiment, message):
    with pytest.raises(UserError, match=message):
        configure(**experiment)


def test_numbers_may_arrive_as_strings():
    (experiment,) = configure(seeds="3", split_a={"learning_rate": "1e-3"}).experiments
    assert (experiment.seeds, experiment.split_a.learning_rate) == ([0, 1, 2], 0.001)


@pytest.mark.parametrize(
    "file",
    [ROOT / "config.yaml", *ROOT.glob("workflow/presets/*.yaml")],
    ids=lambda file: file.name,
)
def test_shipped_configs_are_valid(file):
    config = load(Config, file)
    assert config.experiments or config.study.name == "linear"


@pytest.mark.parametrize(
    ("change", "stages"),
    [
        ({"seeds": 5}, set()),
        ({"augmented": {"policies": ["none"]}}, set()),
        ({"augmented": {"rolling": {"step_percent": 4}}}, {"train_rolling"}),
        ({"vog": {"window": 3}}, {"score_vog", "train_rolling"}),
        ({"verdicts": {"mislabeled_cut": 0.7}}, {"diagnose"}),
    ],
)
def test_a_setting_reaches_only_the_stages_that_use_it(change, stages):
    before, after = slices(), slices(**change)
    changed = {stage for stage in STAGES if before[stage] != after[stage]}
    assert changed - {"describe_data", "check_disk"} == stages


def test_a_stage_reads_back_its_slice(tmp_path):
    for stage, text in slices(split_b={"learning_rate": 1e-5}).items():
        (tmp_path / stage).write_text(text)
        settings = load(StageSettings, tmp_path / stage)
        assert (
            settings.model_dump(mode="json", exclude_unset=True).keys() >= json.loads(text).keys()
        )
    assert load(StageSettings, tmp_path / "finetune_split_b").split_b.learning_rate == 1e-5


def test_a_change_deep_in_a_data_folder_reruns_ingest(tmp_path):
    file = tmp_path / "cats" / "old" / "a.png"
    file.parent.mkdir(parents=True)
    file.write_text("one")
    before = slices(data={"path": str(tmp_path)})
    assert slices(data={"path": str(tmp_path)}) == before
    file.write_text("three")
    assert slices(data={"path": str(tmp_path)})["ingest"] != before["ingest"]
