"""The landmarks' names, their order, and the contours that join them.

The first 68 are in the iBUG order. Left and right are the subject's.
"""

from typing import NamedTuple

NAMES: tuple[str, ...] = (
    *(f"right_jaw_{n}" for n in range(1, 9)),
    "chin",
    *(f"left_jaw_{n}" for n in range(8, 0, -1)),
    *(f"right_brow_{n}" for n in range(1, 6)),
    *(f"left_brow_{n}" for n in range(5, 0, -1)),
    *("nasion", "nose_ridge_1", "nose_ridge_2", "nose_tip"),
    *("right_nostril_outer", "right_nostril_inner", "nose_base"),
    *("left_nostril_inner", "left_nostril_outer"),
    *("right_eye_outer", "right_upper_lid_outer", "right_upper_lid_inner"),
    *("right_eye_inner", "right_lower_lid_inner", "right_lower_lid_outer"),
    *("left_eye_inner", "left_upper_lid_inner", "left_upper_lid_outer"),
    *("left_eye_outer", "left_lower_lid_outer", "left_lower_lid_inner"),
    *("right_mouth_corner", "right_upper_lip_1", "right_upper_lip_2", "upper_lip"),
    *("left_upper_lip_2", "left_upper_lip_1", "left_mouth_corner"),
    *("left_lower_lip_1", "left_lower_lip_2", "lower_lip"),
    *("right_lower_lip_2", "right_lower_lip_1"),
    *("right_mouth_corner_inside", "right_upper_lip_inside", "upper_lip_inside"),
    *("left_upper_lip_inside", "left_mouth_corner_inside", "left_lower_lip_inside"),
    *("lower_lip_inside", "right_lower_lip_inside"),
    *("right_iris", "left_iris", "right_nose_wing", "left_nose_wing"),
    *("right_upper_lid", "right_lower_lid", "left_upper_lid", "left_lower_lid"),
)

# A shape has the landmarks, and two points on each iris's rim that give its radius.
POINTS = (*NAMES, "right_rim_outer", "right_rim_inner", "left_rim_outer", "left_rim_inner")

ANATOMICAL: dict[str, str] = {
    "gnathion": "chin",
    "pronasale": "nose_tip",
    "subnasale": "nose_base",
    "labiale_superius": "upper_lip",
    "labiale_inferius": "lower_lip",
    "stomion_superius": "upper_lip_inside",
    "stomion_inferius": "lower_lip_inside",
    **{
        f"{side}_{anatomical}": f"{side}_{plain}"
        for side in ("right", "left")
        for anatomical, plain in (
            ("endocanthion", "eye_inner"),
            ("exocanthion", "eye_outer"),
            ("palpebrale_superius", "upper_lid"),
            ("palpebrale_inferius", "lower_lid"),
            ("pupil", "iris"),
            ("alare", "nose_wing"),
            ("cheilion", "mouth_corner"),
            ("crista_philtri", "upper_lip_2"),
        )
    },
}

INDEX: dict[str, int] = {name: index for index, name in enumerate(NAMES)}
INDEX |= {anatomical: INDEX[plain] for anatomical, plain in ANATOMICAL.items()}


def other_side(name: str) -> str:
    """The name of a landmark's mirror partner: its own for one on the midline."""
    side, _, rest = name.partition("_")
    return {"left": f"right_{rest}", "right": f"left_{rest}"}.get(side, name)


class Contour(NamedTuple):
    points: tuple[int, ...]
    closed: bool


CONTOURS: dict[str, Contour] = {
    "outline": Contour(tuple(range(17)), closed=False),
    "right_brow": Contour(tuple(range(17, 22)), closed=False),
    "left_brow": Contour(tuple(range(26, 21, -1)), closed=False),
    "nose_ridge": Contour(tuple(range(27, 31)), closed=False),
    "nose_base": Contour((70, *range(31, 36), 71), closed=False),
    # An eye runs from its outer corner over the upper lid, and back along the lower one.
    "right_eye": Contour((36, 37, 72, 38, 39, 40, 73, 41), closed=True),
    "left_eye": Contour((45, 44, 74, 43, 42, 47, 75, 46), closed=True),
    "lips_outer": Contour(tuple(range(48, 60)), closed=True),
    "lips_inner": Contour(tuple(range(60, 68)), closed=True),
}
