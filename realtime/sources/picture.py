"""A picture file as a source of one frame."""

import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from foveate.realtime.frames import Frame
from foveate.realtime.sources.decoding import turn, white_level
from foveate.realtime.sources.files import Unreadable, check_readable, source_name

MAX_PICTURE_PIXELS = 16384 * 12288
"""What a phone's 200-megapixel sensor gives."""

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
Image.MAX_IMAGE_PIXELS = MAX_PICTURE_PIXELS
Image.init()

_STILLS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "AVIF", "HEIF", "JPEG2000", "PPM", "TGA")
_EXIF = {2: (True, 0), 3: (False, 180), 4: (True, 180), 5: (True, 270), 6: (False, 90),
         7: (True, 90), 8: (False, 270)}  # fmt: skip
"""For each orientation: whether to mirror, and by how much to turn clockwise after that."""
_TOO_LARGE = "above the limit of 200 megapixels"
_STRIP = 200
_LOADING = threading.Lock()
"""Pillow's switch for cut-off files holds for all threads."""


class PictureFile:
    """An upright BGR picture, as frame 0 at time 0. Of several pages, it is the first.

    Attributes:
        losses: once the frame is taken, what could not be decoded, in words.

    Raises:
        Unreadable: if the file gives no picture at all.
    """

    def __init__(self, path: str | Path, name: str | None = None, *, rotate: int = 0) -> None:
        self.path = Path(path)
        self.name = source_name(name or self.path.name)
        self.losses: list[str] = []
        self._rotate = rotate
        check_readable(self.path)

    def __iter__(self) -> Iterator[Frame]:
        yield Frame(self.name, 0, 0.0, self.read())

    def close(self) -> None:
        """Nothing stays open."""

    def read(self) -> NDArray[np.uint8]:
        try:
            with warnings.catch_warnings(action="ignore"), _open(self.path) as picture:
                if picture.width * picture.height > MAX_PICTURE_PIXELS:
                    size = f"{picture.width}×{picture.height}"
                    raise Unreadable(self.path, f"its size of {size} is {_TOO_LARGE}")
                deep = picture.mode == "RGB" and ";16" in str(picture.tile[:1])
                loaded = self._load(picture)
                mirrored, degrees = _orientation(loaded)
                image: Any = _bgr(loaded)
                if deep and image.max() < 64:
                    image = _stretched(self.path, image)
        except Image.DecompressionBombError:
            raise Unreadable(self.path, f"its size is {_TOO_LARGE}") from None
        except UnidentifiedImageError:
            raise Unreadable(self.path, "it is not a picture in a known format") from None
        except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
            raise Unreadable(self.path, f"it is damaged: {' '.join(str(error).split())}") from None
        return turn(cv2.flip(image, 1) if mirrored else image, (degrees + self._rotate) % 360)

    def _load(self, picture: ImageFile.ImageFile) -> Image.Image:
        with _LOADING:
            try:
                picture.load()
            except OSError:
                if picture.format not in ("JPEG", "MPO", "PNG"):
                    raise
                picture = _load_part(self.path)
                self.losses.append("cut off or damaged: part of the picture is missing")
        return picture


def read_picture(path: str | Path, rotate: int = 0) -> NDArray[np.uint8]:
    """A picture file as an upright BGR array."""
    return PictureFile(path, rotate=rotate).read()


def holds_picture(path: Path) -> bool:
    """For a file whose name does not tell."""
    try:
        with warnings.catch_warnings(action="ignore"), _open(path):
            return True
    except Image.DecompressionBombError:
        return True
    except (OSError, ValueError):
        return False


def _open(path: Path) -> ImageFile.ImageFile:
    return Image.open(path, formats=[kind for kind in _STILLS if kind in Image.OPEN])


def _load_part(path: Path) -> ImageFile.ImageFile:
    usual, ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES, True
    try:
        with _open(path) as picture:
            picture.load()
            return picture
    finally:
        ImageFile.LOAD_TRUNCATED_IMAGES = usual


def _orientation(picture: Image.Image) -> tuple[bool, int]:
    """Read after loading, since the TIFF and HEIF readers apply it themselves and then drop it."""
    try:
        return _EXIF.get(picture.getexif().get(ExifTags.Base.Orientation, 1), (False, 0))
    except (OSError, SyntaxError, ValueError):
        return False, 0


def _bgr(picture: Image.Image) -> Any:
    if picture.mode.startswith(("I", "F")):
        # Pillow's own conversion would clip them to white.
        grey = np.nan_to_num(np.asarray(picture, dtype=np.float32), copy=False)
        white = white_level(float(grey.max()))
        return cv2.cvtColor(cv2.convertScaleAbs(grey, alpha=255 / white), cv2.COLOR_GRAY2BGR)
    # In strips, a large picture is held twice, not four times.
    image = np.empty((picture.height, picture.width, 3), np.uint8)
    for top in range(0, picture.height, _STRIP):
        strip = picture.crop((0, top, picture.width, min(top + _STRIP, picture.height)))
        cv2.cvtColor(_rgb(strip), cv2.COLOR_RGB2BGR, dst=image[top : top + _STRIP])
    return image


def _stretched(path: Path, dark: Any) -> Any:
    """Colours that use few of their 16 bits, of which Pillow keeps only the upper 8."""
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    values = cv2.imdecode(np.fromfile(path, np.uint8), flags)
    if values is None or values.shape != dark.shape:
        return dark
    return cv2.convertScaleAbs(values, alpha=255 / white_level(max(float(values.max()), 255)))


def _rgb(picture: Image.Image) -> np.ndarray:
    if picture.has_transparency_data:
        paper = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(paper, picture.convert("RGBA"))
    return np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))
