"""Which settings bear on the faces that are found in a file, and so belong in its record."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Meta, Struct, structs

NOT_IN_RESULTS = Meta(description="changes no result of `foveate process`")
"""Annotate a setting or a section with this. Any other counts, which is the safe side."""


def result_settings(settings: Struct) -> dict[str, Any]:
    """Their values as JSON has them, by their keys for `--set`."""
    return dict(_flattened(settings, ""))


def _flattened(section: Struct, prefix: str) -> Iterator[tuple[str, Any]]:
    for field in structs.fields(section):
        if NOT_IN_RESULTS in getattr(field.type, "__metadata__", ()):
            continue
        if isinstance(value := getattr(section, field.name), Struct):
            yield from _flattened(value, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, msgspec.json.decode(msgspec.json.encode(value))
