"""The version of foveate that is running."""

import tomllib
from functools import cache
from importlib import metadata
from pathlib import Path


@cache
def version() -> str:
    try:
        return metadata.version("foveate")
    except metadata.PackageNotFoundError:
        checkout = Path(__file__).resolve().parents[1] / "pyproject.toml"
        return str(tomllib.loads(checkout.read_text(encoding="utf-8"))["project"]["version"])
