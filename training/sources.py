"""What a checkpoint was made from: the data, and the code."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from foveate import config, pipeline

HERE = Path(__file__).parent
_IMPORT = re.compile(r"^from training\.(\w+) import", re.MULTILINE)


def digest(*things: object) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()[:16]


def code_digest(module: str) -> str:
    """Of a module of `training`, and of those of them that it imports."""
    waiting, sources = [module.rpartition(".")[2]], {}
    while waiting:
        if (name := waiting.pop()) not in sources:
            sources[name] = (HERE / f"{name}.py").read_text(encoding="utf-8")
            waiting += _IMPORT.findall(sources[name])
    return digest(sorted(sources.items()))


def product_digest() -> str:
    """Of all of the pipeline's code and its settings, which the stages run."""
    folders = (Path(package.__file__ or "").parent for package in (pipeline, config))
    paths = sorted(path for folder in folders for path in folder.rglob("*"))
    return digest([path.read_bytes() for path in paths if path.suffix in (".py", ".yaml")])


def files_digest(folders: Iterable[Path]) -> str:
    """Of the names, sizes and times of change of these files, and of all in these folders."""
    paths = sorted(path for folder in folders for path in (folder, *folder.rglob("*")))
    statuses = ((str(path.resolve()), path.stat()) for path in paths if path.is_file())
    return digest([(name, status.st_size, status.st_mtime_ns) for name, status in statuses])
