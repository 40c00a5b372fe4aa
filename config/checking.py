"""Check settings, and lay plain values over them, naming a wrong one and the nearest valid one."""

import difflib
import math
import os
import reprlib
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, inspect, structs

from foveate.config.errors import UsageError

S = TypeVar("S", bound=Struct)

_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBERS = (inspect.IntType, inspect.FloatType)


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A group of settings: immutable, checked when it is made, with no room for a misspelt key."""

    def __post_init__(self) -> None:
        for field in _fields(type(self)):
            if (value := getattr(self, field.name)) is not field.default:
                structs.force_setattr(self, field.name, _checked(value, field))


@cache
def _fields(section: type[Struct]) -> tuple[structs.FieldInfo, ...]:
    return structs.fields(section)


def _checked(value: Any, field: structs.FieldInfo) -> Any:
    """A value that a program gave. Unlike in a file, text stands for nothing but itself."""
    if isinstance(field.default, Section):
        if not isinstance(value, kind := type(field.default)):
            wanted = f"{kind.__module__}.{kind.__name__}"
            raise UsageError(f"'{field.name}' must be a {wanted}, not {reprlib.repr(value)}")
        return value
    try:
        return msgspec.convert(_built_in(value), field.type)
    except (ValueError, msgspec.ValidationError):
        raise _wrong(field.name, value, inspect.type_info(field.type)) from None


def _built_in(value: Any) -> Any:
    """NumPy's numbers and arrays, and paths, as the types that msgspec knows."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_built_in(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _plain(word: str) -> str:
    return unicodedata.normalize("NFKC", word).strip().lower()


def nearest(word: str, valid: Iterable[str]) -> str:
    """The valid word that is most like `word`."""
    return difflib.get_close_matches(_plain(word[:100]), list(valid), n=1, cutoff=0)[0]


def keys(section: Struct, prefix: str = "") -> Iterator[str]:
    """The dotted names of all sections and settings."""
    for name in section.__struct_fields__:
        yield prefix + name
        if isinstance(value := getattr(section, name), Struct):
            yield from keys(value, f"{prefix}{name}.")


def overlay(settings: S, values: Any, origin: str) -> S:
    """`settings` with `values`, a nested mapping whose keys may be dotted, laid over them."""
    try:
        return _overlay(settings, values, "", list(keys(settings)))
    except UsageError as error:
        raise UsageError(f"{origin}: {error}") from None


def _overlay(section: S, values: Any, prefix: str, all_keys: list[str]) -> S:
    if values is None:
        return section
    if not isinstance(values, dict):
        example = f"{prefix}{section.__struct_fields__[0]}: VALUE"
        raise UsageError(f"expected settings such as '{example}', not {reprlib.repr(values)}")
    types = {field.name: field.type for field in _fields(type(section))}
    changes: dict[str, Any] = {}
    for key, value in values.items():
        name, _, below = str(key).strip().partition(".")
        current = changes.get(name, getattr(section, name)) if name in types else None
        if isinstance(current, Struct):
            inner = {below: value} if below else value
            changes[name] = _overlay(current, inner, f"{prefix}{name}.", all_keys)
        elif name in types and not below:
            changes[name] = _convert(value, types[name], prefix + name)
        else:
            raise UsageError(_unknown(f"{prefix}{key}", all_keys))
    try:
        return type(section)(**structs.asdict(section) | changes)
    except ValueError as error:
        raise UsageError(str(error)) from None


def _unknown(key: str, all_keys: list[str]) -> str:
    misplaced = [each for each in all_keys if each.split(".")[-1] == key.split(".")[-1]]
    return f"there is no setting '{key}'; the nearest is '{nearest(key, misplaced or all_keys)}'"


def _convert(value: Any, annotation: Any, key: str) -> Any:
    kind = inspect.type_info(annotation)
    try:
        return msgspec.convert(_interpret(value, kind), annotation, strict=False)
    except (ValueError, msgspec.ValidationError):
        raise _wrong(key, value, kind) from None


def _wrong(key: str, value: Any, kind: inspect.Type) -> UsageError:
    shown = "empty" if value is None else " ".join(reprlib.repr(value).split("\n"))
    return UsageError(
        f"'{key}' must be {_describe(kind)}, not {shown}{_nearest_value(value, kind)}"
    )


def _interpret(value: Any, kind: inspect.Type) -> Any:
    """Read text as the number or switch that its setting wants."""
    match kind, value:
        case inspect.Metadata(type=inner), _:
            return _interpret(value, inner)
        case inspect.UnionType(types=(inner, inspect.NoneType())), _:
            return _interpret(value, inner)
        case inspect.BoolType(), str():
            return _SWITCHES.get(_plain(value), value)
        case inspect.IntType() | inspect.FloatType(), str():
            if not math.isfinite(number := float(value)):
                raise ValueError(value)
            return number
        case inspect.LiteralType(values=choices), str():
            return {str(each).lower(): each for each in choices}.get(_plain(value), value)
        case inspect.VarTupleType(item_type=item), list():
            return [_interpret(each, item) for each in value]
        case inspect.VarTupleType(), None:
            return []
        case inspect.TupleType(item_types=items), list():
            return [_interpret(*pair) for pair in zip(value, items, strict=True)]
    return value


def _describe(kind: inspect.Type) -> str:
    match kind:
        case inspect.Metadata(type=inner, extra_json_schema=schema):
            return str((schema or {}).get("description") or _describe(inner))
        case inspect.BoolType():
            return "true or false"
        case inspect.IntType() | inspect.FloatType():
            noun = "a whole number" if isinstance(kind, inspect.IntType) else "a number"
            if kind.ge is not None and kind.le is not None:
                return f"{noun} from {kind.ge:g} to {kind.le:g}"
            bounds = {"above": kind.gt, "at least": kind.ge, "below": kind.lt, "at most": kind.le}
            said = [f"{word} {bound:g}" for word, bound in bounds.items() if bound is not None]
            return f"{noun} {' and '.join(said)}".strip()
        case inspect.LiteralType(values=choices):
            return "one of " + ", ".join(map(str, choices))
        case inspect.TupleType(item_types=items):
            return f"a list of {len(items)} values, each {_describe(items[0])}"
        case inspect.VarTupleType(item_type=item):
            return f"a list in which each entry is {_describe(item)}"
        case inspect.UnionType(types=options):
            return " or ".join(map(_describe, options))
        case inspect.NoneType():
            return "null"
        case inspect.StrType(pattern=str(pattern)):
            return f"text of the form {pattern}"
    return "text"


def _nearest_value(value: Any, kind: inspect.Type) -> str:
    if isinstance(kind, inspect.UnionType):
        kind = kind.types[0]
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    best: object = None
    if isinstance(kind, inspect.BoolType) and isinstance(value, str):
        best = str(_SWITCHES[nearest(value, _SWITCHES)]).lower()
    elif isinstance(kind, inspect.LiteralType) and value is not None:
        numbers = [each for each in kind.values if isinstance(each, int)]
        if numbers and math.isfinite(number):
            best = min(numbers, key=lambda each: abs(each - number))
        else:
            best = nearest(str(value) if isinstance(value, str) else "", map(str, kind.values))
    elif isinstance(kind, _NUMBERS) and math.isfinite(number):
        low = -math.inf if kind.ge is None else kind.ge
        high = math.inf if kind.le is None else kind.le
        allowed = round(number) if isinstance(kind, inspect.IntType) else number
        if (allowed := min(max(allowed, low), high)) != number:
            best = f"{allowed:g}"
    return "" if best is None else f"; the nearest is {best}"
