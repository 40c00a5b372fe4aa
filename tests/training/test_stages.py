"""Stages run in order, end in checkpoints, and make the model files."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from foveate.pipeline.models import SHIPPED
from training import runner
from training.context import ArrayPart
from training.runner import StageRunner
from training.stages import STAGES, Stage, read_models, write_models


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs three stages, each of which adds 1 to the one before, and names those that trained."""
    monkeypatch.setattr(runner, "code_digest", lambda module: "the code")

    def run(given=(), fail=None, key="the pictures"):
        trained = []

        def stage(name, *needs):
            def train(context):
                if name == fail:
                    sys.exit("killed")
                trained.append(name)
                return ArrayPart(np.float32([1 + sum(context.parts[n].values[0] for n in needs)]))

            return Stage(train, ArrayPart, needs)

        stages = {"a": stage("a"), "b": stage("b", "a"), "c": stage("c", "b")}
        pictures = SimpleNamespace(key=key)
        parts = StageRunner(stages, pictures, tmp_path, len, len).run(dict(given))
        return "".join(trained), parts["c"].values[0]

    return run


def test_a_run_that_was_killed_goes_on_from_its_checkpoints(run):
    with pytest.raises(SystemExit):
        run(fail="b")
    assert run() == ("bc", 3)
    assert run() == ("", 3)


def test_a_checkpoint_of_other_pictures_code_or_parts_is_not_used(run, tmp_path, monkeypatch):
    assert run() == ("abc", 3)
    assert run({"b": ArrayPart(np.float32([10]))}) == ("c", 11)
    assert run(key="other pictures") == ("abc", 3)
    monkeypatch.setattr(runner, "code_digest", lambda module: "other code")
    assert run(key="other pictures") == ("abc", 3)
    monkeypatch.setattr(runner, "product_digest", lambda: "another pipeline")
    assert run(key="other pictures") == ("abc", 3)
    assert len(list(tmp_path.iterdir())) == 3


def test_each_stage_comes_after_those_that_it_needs():
    for number, stage in enumerate(STAGES.values()):
        assert set(stage.needs) <= set(list(STAGES)[:number])


def test_the_shipped_models_come_apart_into_all_parts_and_together_again(tmp_path):
    parts = read_models(SHIPPED)
    assert {name: type(part) for name, part in parts.items()} == {
        name: stage.kind for name, stage in STAGES.items()
    }
    write_models(parts, tmp_path)
    for path in SHIPPED.glob("*.npz"):
        with np.load(path) as shipped, np.load(tmp_path / path.name) as written:
            np.testing.assert_equal(dict(written), dict(shipped))
