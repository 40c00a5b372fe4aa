"""The fitted parameters, as plain arrays in `.npz` files.

A model is a tree of named tuples, and each leaf is stored under its path, such as
`rough/window/width`. `format` holds the version of that layout, and `points` the names of the
points that the model was trained for.
"""

import hashlib
import os
import zipfile
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from foveate.config.errors import FoveateError
from foveate.pipeline.landmarks import POINTS

FORMAT = 2
SHIPPED = Path(__file__).parent

Tree = TypeVar("Tree")


class UnusableModel(FoveateError):
    """A model file is missing, damaged, or made for another version."""


@cache
def model_folder() -> Path:
    """The shipped models, unless `FOVEATE_MODELS` names others."""
    return Path(os.environ.get("FOVEATE_MODELS") or SHIPPED).absolute()


@cache
def model_digest() -> str:
    """A short name for the parameters in use, which changes whenever they do."""
    digest = hashlib.sha256()
    for path in sorted(model_folder().glob("*.npz")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _leaves(tree: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(tree, tuple):
        for name, branch in zip(type(tree).__annotations__, tree, strict=True):
            yield from _leaves(branch, f"{path}/{name}")
    else:
        yield path[1:], tree


def model_fingerprint(model: Any) -> str:
    """The same for two models only if all their numbers are."""
    leaves = (np.asarray(leaf).tobytes() for _, leaf in _leaves(model, ""))
    return hashlib.sha256(b"".join(leaves)).hexdigest()


def _grow(kind: Any, path: str, arrays: Mapping[str, Any]) -> Any:
    if hasattr(kind, "_fields"):
        fields = kind.__annotations__.items()
        return kind(*(_grow(branch, f"{path}/{name}", arrays) for name, branch in fields))
    return kind(arrays[path[1:]]) if kind in (int, float, bool) else arrays[path[1:]]


def save_model(model: Any, path: Path) -> None:
    """The file is replaced only once the new one is whole."""
    unfinished = path.with_suffix(".partial")
    with unfinished.open("wb") as file:
        np.savez(file, format=FORMAT, points=POINTS, **dict(_leaves(model, "")))
    unfinished.replace(path)


def load_model(kind: type[Tree], name: str | Path) -> Tree:
    """`name` is that of a file in the `model_folder`, or a whole path."""
    path = model_folder() / name
    try:
        with np.load(path, allow_pickle=False) as arrays:
            if arrays["format"] != FORMAT:
                raise UnusableModel(f"{path} is a model of format {arrays['format']}, not {FORMAT}")
            _check_points(path, arrays["points"].tolist())
            return _grow(kind, "", arrays)
    except OSError as error:
        raise UnusableModel(f"cannot read the model {path}: {error.strerror}") from None
    except (KeyError, ValueError, EOFError, zipfile.BadZipFile):
        raise UnusableModel(f"{path} is damaged, or is another kind of model") from None


def _check_points(path: Path, names: list[str]) -> None:
    for number, (its, ours) in enumerate(zip_longest(names, POINTS, fillvalue="nothing")):
        if its != ours:
            raise UnusableModel(f"{path} has {its} as point {number}, where foveate has {ours}")
