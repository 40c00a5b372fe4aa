"""The pictures that are trained on. They are made once, kept on disk, and mapped into memory."""

import re
import shutil
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from foveate.pipeline.features.windows import Picture, as_picture
from foveate.pipeline.geometry import Pixels
from foveate.pipeline.landmarks import POINTS
from training.cases import Case, grey, make_cases, with_mirrored
from training.clutter import clutter
from training.data import Example, decode, negatives, read_faces
from training.sources import code_digest, digest, files_digest

CASES, SCENES = 100_000, 6000  # With a share of 1.
FEWEST_PORTRAITS = 40
SEEDS = 0, 1  # A thread for each.
SETS = "fairface", "portraits", "negatives"
PUBLIC_SETS = "fairface", "fairface-hard", "portraits", "london"  # Each has a part kept out.


class Originals(NamedTuple):
    """In grey: all labelled faces, those of them that are studio portraits, and faceless photos."""

    examples: list[Example]
    portraits: list[Example]
    photos: list[Pixels]


def _read(folder: Path, data: Path, held_out: bool | None, most: int | None) -> list[Example]:
    faces = islice(read_faces(folder, held_out=held_out, data=data), most)
    return [example._replace(image=grey(example.image)) for example in faces]


class Pictures:
    """Any thread may ask for them.

    Args:
        more: further labelled folders.
        share: of the usual number of pictures.
        work: the folder in which to keep them.
    """

    def __init__(self, data: Path, more: Sequence[Path], share: float, work: Path) -> None:
        self.data, self._more, self._share = data, more, share
        self.count = int(share * CASES)
        folders = [*(data / name for name in (*SETS, "mesh.json")), *more]
        self.key = digest(files_digest(folders), share, POINTS, code_digest(__name__))
        self._folder = work / f"pictures-{self.key}"
        self._lock = threading.RLock()

    @property
    def originals(self) -> Originals:
        with self._lock:
            return self._originals

    @property
    def cases(self) -> list[Case]:
        """Each plain, and then mirrored."""
        with self._lock:
            return self._made[0]

    @property
    def scenes(self) -> list[Picture]:
        """They show no face."""
        with self._lock:
            return self._made[1]

    @property
    def most_portraits(self) -> int:
        """How many to use where each is analysed as it is: all, unless the share is small."""
        return max(self.count // 100, FEWEST_PORTRAITS)

    def fresh_cases(self, seed: int, count: int, *, at_eyes: bool = False) -> list[Case]:
        """Further ones, which no other stage has seen."""
        examples, _, photos = self.originals
        return with_mirrored(make_cases(seed, examples, photos, count, at_eyes))

    @cached_property
    def _originals(self) -> Originals:
        data = self.data
        portraits = _read(data / "portraits", data, False, None)
        examples = _read(data / "fairface", data, False, self.count)
        for folder in self._more:
            ours = folder.resolve().is_relative_to(data.resolve()) and folder.name in PUBLIC_SETS
            examples += _read(folder, data, False if ours else None, None)
        photos = [grey(decode(path.read_bytes())) for path in negatives(held_out=False, data=data)]
        return Originals(examples + portraits, portraits, photos)

    @cached_property
    def _made(self) -> tuple[list[Case], list[Picture]]:
        if not self._folder.is_dir():
            for stale in self._folder.parent.glob("pictures-*"):
                if re.fullmatch(r"pictures-[0-9a-f]{16}(\.partial)?", stale.name):
                    shutil.rmtree(stale)
            (unfinished := self._folder.with_suffix(".partial")).mkdir(parents=True)
            with ThreadPoolExecutor(len(SEEDS)) as pool:
                list(pool.map(partial(self._make, self.originals, unfinished), SEEDS))
            unfinished.rename(self._folder)
        cases = (case for seed in SEEDS for case in _load_cases(self._folder / f"cases-{seed}"))
        scenes = (scene for seed in SEEDS for scene in _load(self._folder / f"scenes-{seed}"))
        return with_mirrored(cases), list(scenes)

    def _make(self, originals: Originals, folder: Path, seed: int) -> None:
        examples, _, photos = originals
        cases = make_cases(seed, examples, photos, self.count // len(SEEDS))
        _save_cases(folder / f"cases-{seed}", cases)
        rng, faces = np.random.default_rng(seed), [example.image for example in examples]
        count = max(int(self._share * SCENES / len(SEEDS)), 1)
        _save(folder / f"scenes-{seed}", (clutter(rng, photos, faces) for _ in range(count)))


def _save(stem: Path, images: Iterable[Pixels]) -> None:
    """Grey pictures one after the other in one file, and their sizes in another."""
    sizes = []
    with stem.with_suffix(".pixels").open("wb") as file:
        for image in images:
            file.write(image.tobytes())
            sizes.append(image.shape[:2])
    np.save(stem.with_suffix(".npy"), sizes)


def _load(stem: Path) -> Iterator[Picture]:
    pixels, start = np.asarray(np.memmap(stem.with_suffix(".pixels"), np.uint8, "r")), 0
    for height, width in np.load(stem.with_suffix(".npy")).tolist():
        yield as_picture(pixels[start : start + height * width].reshape(height, width))
        start += height * width


def _save_cases(stem: Path, cases: Iterable[Case]) -> None:
    labels = []

    def images() -> Iterator[Pixels]:
        for picture, *rest in cases:
            labels.append(rest)
            yield picture.pixels

    _save(stem, images())
    np.savez(stem.with_suffix(".npz"), *zip(*labels, strict=True))


def _load_cases(stem: Path) -> Iterator[Case]:
    with np.load(stem.with_suffix(".npz")) as arrays:
        shapes, sizes, depths, hidden, people = arrays.values()
    return map(Case, _load(stem), shapes, sizes.tolist(), depths, hidden, people.tolist())
