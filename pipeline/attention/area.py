"""Where in a frame, and from what size on, the settings ask for faces."""

from foveate.config.analysis import SearchSettings
from foveate.pipeline.features.windows import Picture


def smallest_face(height: int, width: int, search: SearchSettings) -> float:
    return max(search.min_eye_distance, (search.min_eye_fraction or 0) * min(height, width))


def in_search_area(point: complex, picture: Picture, search: SearchSettings) -> bool:
    """Whether a face's centre lies in the region to search, and in no area to ignore."""
    height, width, _ = picture.pixels.shape
    x, y = min(max(point.real / width, 0), 1), min(max(point.imag / height, 0), 1)
    inside = [
        left <= x <= left + across and top <= y <= top + down
        for left, top, across, down in (search.region, *search.ignore)
    ]
    return inside[0] and not any(inside[1:])


def is_wanted(centre: complex, size: float, picture: Picture, search: SearchSettings) -> bool:
    """Whether the settings allow a face at this place, with `size` pixels between the eyes."""
    height, width, _ = picture.pixels.shape
    return size >= smallest_face(height, width, search) and in_search_area(centre, picture, search)
