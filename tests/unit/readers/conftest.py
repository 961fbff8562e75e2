from types import SimpleNamespace

import pytest

from twotails.config.data import Data
from twotails.data.ingest import read_dataset
from twotails.errors import UserError
from twotails.store.stored import InFile
from twotails.store.tables.data import INPUTS


@pytest.fixture
def outputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outputs")
    return {"inputs": folder / "inputs.parquet", "test_inputs": folder / "test_inputs.parquet"}


@pytest.fixture
def read(outputs):
    """Reads a path, checks that the stored inputs match the examples, and gives plain values."""

    def read(path=None, **settings):
        tables = {name: InFile(INPUTS, file) for name, file in outputs.items()}
        dataset = read_dataset(Data(path=path and str(path), **settings), **tables)
        inputs, test_inputs = (INPUTS.read_arrow(file).to_pydict() for file in outputs.values())
        assert inputs["example_id"] == list(dataset.examples["example_id"])
        assert test_inputs["example_id"] == list(dataset.test_examples["example_id"])
        assert all(INPUTS.notes(file) == {"kind": dataset.kind} for file in outputs.values())
        return SimpleNamespace(
            dataset=dataset,
            inputs=inputs,
            test_inputs=test_inputs,
            ids=inputs["example_id"],
            labels=list(dataset.examples["label"]),
            test_labels=list(dataset.test_examples["label"]),
            skipped=dict(dataset.skipped.itertuples(index=False)),
            layout="\n".join(dataset.layout),
            warnings="\n".join(dataset.warnings),
        )

    return read


@pytest.fixture
def refusal(read, outputs):
    """The message with which a path is refused. No output may be left."""

    def refusal(path=None, **settings):
        with pytest.raises(UserError) as error:
            read(path, **settings)
        assert not list(outputs["inputs"].parent.iterdir())
        return str(error.value)

    return refusal
