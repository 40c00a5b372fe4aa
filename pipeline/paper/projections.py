"""The papers' labels: a window's projections onto a set of filters (Dynamic Grids, equation 1)."""

import cv2
import numpy as np

from foveate.pipeline.geometry import Floats


def project(window: Floats, filters: Floats, channels: int | None = None) -> Floats:
    """l_i = f_i ⊗ I at every pixel, as (height, width, channels); spare channels are 0."""
    planes = [cv2.filter2D(window, -1, taps, borderType=cv2.BORDER_REPLICATE) for taps in filters]
    planes += [np.zeros_like(window)] * ((channels or len(filters)) - len(filters))
    return np.asarray(cv2.merge(planes), np.float32)
