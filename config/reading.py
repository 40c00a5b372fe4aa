"""YAML text to plain values, in which every scalar is still the text that was typed.

The setting's own type then decides what the text means, so `no` can be a word of a kiosk's
invitation, `1e-2` is a number, and `010` is ten.
"""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from foveate.config.errors import UsageError

MAX_BYTES = 256_000
"""A file that explains every setting has a twentieth of this."""

_LAYOUT = re.compile(r"^[ \xa0-]*(?:[\w.]+[ \xa0]*:[ \xa0]*)?", re.MULTILINE)
"""What stands before a line's value, where text copied from a web page has no-break spaces."""
_STILL_RESOLVED = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")
_HINTS = {
    "'\\t'": "YAML takes spaces here, not a tab",
    "'`'": "remove the ``` lines, which are Markdown and not YAML",
}


class _TextLoader(yaml.SafeLoader):
    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [resolver for resolver in resolvers if resolver[0] in _STILL_RESOLVED]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, TypeError):  # As on `!!int x`.
            problem = f"the value does not fit its tag !!{node.tag.rpartition(':')[2]}; remove that"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"'{key.value}' is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def parse(text: str | bytes, origin: str) -> Any:
    """Parse one YAML document; `origin` names it in an error."""
    try:
        text = yaml.reader.Reader(text).buffer.removesuffix("\0")
        text = _LAYOUT.sub(lambda match: match[0].replace("\xa0", " "), text)
        documents = [each for each in yaml.load_all(text, _TextLoader) if each is not None]
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hints = (hint for sign, hint in _HINTS.items() if sign in str(error.problem))
        problem = next(hints, error.problem)
        raise UsageError(f"{origin}{line}: {problem}") from None
    except yaml.YAMLError:
        raise UsageError(f"{origin} is not UTF-8 text: save it as UTF-8") from None
    except RecursionError:
        raise UsageError(f"{origin} is nested too deeply to be settings") from None
    if len(documents) > 1:
        raise UsageError(f"{origin} holds several YAML documents: remove the '---' between them")
    return documents[0] if documents else None


def read(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read the settings file {path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise UsageError(f"{path} is over {MAX_BYTES // 1000} kB, too large to be settings")
    return parse(data, str(path))
