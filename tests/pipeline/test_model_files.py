"""Fitted parameters are small, versioned files of plain arrays."""

from typing import NamedTuple

import numpy as np
import pytest

from foveate.config.errors import FoveateError
from foveate.pipeline.landmarks import POINTS
from foveate.pipeline.models import FORMAT, SHIPPED, load_model, save_model


class Branch(NamedTuple):
    weights: np.ndarray
    rectified: bool


class Tree(NamedTuple):
    count: int
    gain: float
    branch: Branch


TREE = Tree(3, 0.25, Branch(np.arange(6, dtype=np.int8).reshape(2, 3), True))


def rewrite(path, **changes):
    with np.load(path) as arrays:
        contents = dict(arrays)
    np.savez(path, **contents | changes)


@pytest.fixture
def saved(tmp_path):
    save_model(TREE, tmp_path / "model.npz")
    return tmp_path / "model.npz"


def test_the_shipped_models_are_versioned_numbers_and_under_10_mb_together():
    paths = list(SHIPPED.glob("*.npz"))
    assert paths and sum(path.stat().st_size for path in paths) < 10_000_000
    for path in paths:
        with np.load(path, allow_pickle=False) as arrays:
            assert arrays["format"] == FORMAT
            assert tuple(arrays["points"]) == POINTS
            assert all(arrays[key].dtype.kind in "biufc" for key in set(arrays) - {"points"})


def test_a_model_comes_back_as_it_was_saved(saved):
    count, gain, (weights, rectified) = load_model(Tree, saved)
    assert [repr(value) for value in (count, gain, rectified)] == ["3", "0.25", "True"]
    np.testing.assert_array_equal(weights, TREE.branch.weights, strict=True)


def test_a_model_of_another_format_is_refused(saved):
    rewrite(saved, format=FORMAT + 1)
    with pytest.raises(FoveateError, match=f"format {FORMAT + 1}"):
        load_model(Tree, saved)


def test_a_pickle_in_a_model_is_not_loaded(saved):
    rewrite(saved, **{"branch/weights": np.array([{}], object)})
    with pytest.raises(FoveateError, match="damaged"):
        load_model(Tree, saved)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (POINTS[::-1], "has left_rim_inner as point 0, where foveate has right_jaw_1"),
        (POINTS[:-1], "has nothing as point 79"),
        ((*POINTS, "forehead"), "has forehead as point 80"),
    ],
)
def test_a_model_for_other_points_is_refused(saved, names, message):
    rewrite(saved, points=names)
    with pytest.raises(FoveateError, match=message):
        load_model(Tree, saved)


def test_a_model_that_is_cut_off_or_missing_is_named(saved):
    saved.write_bytes(saved.read_bytes()[:200])
    with pytest.raises(FoveateError, match=r"model\.npz is damaged"):
        load_model(Tree, saved)
    with pytest.raises(FoveateError, match=r"cannot read the model .*other\.npz"):
        load_model(Tree, saved.with_name("other.npz"))
