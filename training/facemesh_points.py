"""What each of our points is in terms of FaceMesh: the mean of one or two of its 478 vertices."""

from collections.abc import Sequence

import numpy as np

from foveate.pipeline.geometry import Floats
from foveate.pipeline.landmarks import POINTS

_MIDLINE = {
    "chin": [152],
    "nasion": [168],
    "nose_ridge_1": [197],
    "nose_ridge_2": [5, 195],
    "nose_tip": [4],
    "nose_base": [2],
    "upper_lip": [0],
    "lower_lip": [17],
    "upper_lip_inside": [13],
    "lower_lip_inside": [14],
}
_RIGHT_AND_LEFT = {
    "jaw_1": ([127], [356]),
    "jaw_2": ([234], [454]),
    "jaw_3": ([132, 93], [361, 323]),
    "jaw_4": ([58, 132], [288, 361]),
    "jaw_5": ([172], [397]),
    "jaw_6": ([136], [365]),
    "jaw_7": ([149], [378]),
    "jaw_8": ([148, 176], [377, 400]),
    "brow_1": ([70], [300]),
    "brow_2": ([63], [293]),
    "brow_3": ([105, 52], [334, 282]),
    "brow_4": ([66, 65], [296, 295]),
    "brow_5": ([107, 55], [336, 285]),
    "nostril_outer": ([98], [327]),
    "nostril_inner": ([97], [326]),
    "eye_outer": ([33], [263]),
    "upper_lid_outer": ([160], [387]),
    "upper_lid_inner": ([158], [385]),
    "eye_inner": ([133], [362]),
    "lower_lid_inner": ([153], [380]),
    "lower_lid_outer": ([144], [373]),
    "mouth_corner": ([61], [291]),
    "upper_lip_1": ([39], [269]),
    "upper_lip_2": ([37], [267]),
    "lower_lip_2": ([84], [314]),
    "lower_lip_1": ([181], [405]),
    "mouth_corner_inside": ([78], [308]),
    "upper_lip_inside": ([82], [312]),
    "lower_lip_inside": ([87], [317]),
    "iris": ([468], [473]),
    "nose_wing": ([129], [358]),
    "upper_lid": ([159], [386]),
    "lower_lid": ([145], [374]),
    "rim_outer": ([471], [474]),
    "rim_inner": ([469], [476]),
}
VERTICES = _MIDLINE | {
    f"{side}_{name}": vertices
    for name, both in _RIGHT_AND_LEFT.items()
    for side, vertices in zip(("right", "left"), both, strict=True)
}


def own_points(mesh: Floats, vertices: Sequence[int] = range(478)) -> Floats:
    """Our points from a mesh of these vertices, both as (…, points, xyz)."""
    groups = ([vertices.index(vertex) for vertex in VERTICES[name]] for name in POINTS)
    return np.stack([mesh[..., group, :].mean(axis=-2) for group in groups], axis=-2)
