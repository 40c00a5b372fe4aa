"""Whether a face can be measured, and how good a frame is for it."""

from typing import NamedTuple

from foveate.pipeline.anthropometry.measures import SITES
from foveate.pipeline.face import Face
from foveate.pipeline.landmarks import NAMES
from foveate.pipeline.signals.readout import SEEN

SMALLEST = 32  # Pixels between the eyes: an iris is then 6 wide.
MOST_YAW, MOST_PITCH, MOST_GAZE = 15, 20, 30  # Degrees.
PARTED, SMILING = 0.15, 0.6


class Rejection(NamedTuple):
    """`cause` is one word for programs, and `reason` a sentence's worth for people."""

    cause: str
    reason: str


def _part(site: int) -> str:
    """The part of the face that a landmark is on, in words."""
    name = NAMES[site]
    if "nose" in name:
        return "nose"
    return "mouth" if "lip" in name or "mouth" in name else f"{name.split('_')[0]} eye"


def rejection(face: Face) -> Rejection | None:
    """What stands most plainly against measuring a face, if anything does."""
    pose, eyes = face.pose, {"right eye": face.right_eye, "left eye": face.left_eye}
    if (size := face.eye_distance) < SMALLEST and (pose is None or abs(pose.yaw) <= MOST_YAW):
        return Rejection(
            "small", f"too small: {int(size)} px between the eyes, of {SMALLEST} needed"
        )
    if pose is None:
        return Rejection("covered", "covered: too little of it is seen to tell how it is turned")
    for angle, most, way in (
        (pose.yaw, MOST_YAW, "to the side"),
        (pose.pitch, MOST_PITCH, "up" if pose.pitch > 0 else "down"),
    ):
        if round(abs(angle)) > most:
            return Rejection("turned", f"turned {abs(angle):.0f}° {way}, and {most}° is the most")
    hidden = [name for name, eye in eyes.items() if not eye.visible]
    hidden += [_part(site) for site in SITES if face.point_confidence[site] < SEEN]
    if hidden:
        parts = " and the ".join(dict.fromkeys(hidden))
        return Rejection("covered", f"covered or out of the picture: the {parts}")
    aside = 0.0
    for name, eye in eyes.items():
        if eye.gaze is None:
            return Rejection("shut", f"the {name} is not open enough to see its iris")
        aside += eye.gaze.yaw / 2
    if abs(aside) > MOST_GAZE:
        return Rejection("turned", "the eyes are turned aside, and should look at the camera")
    return None


def quality(face: Face) -> float:
    """Higher for a large, frontal, clearly seen face with open eyes and the mouth at rest."""
    if face.pose is None:
        return 0.0
    turn = (face.pose.yaw / MOST_YAW) ** 2 + (face.pose.pitch / MOST_PITCH) ** 2
    expression = 2 * (face.mouth.opening or 0) + (face.mouth.smile or 0)
    openness = min(face.right_eye.openness or 0, face.left_eye.openness or 0)
    sure = float(face.point_confidence[SITES].mean())
    return face.eye_distance**0.5 * openness**2 * sure / (1 + turn + expression)


def remarks(face: Face) -> list[str]:
    """What to know about the measures of a face that is not at rest."""
    notes = []
    if (face.mouth.smile or 0) > SMILING:
        notes.append("The face smiles, which widens mouth and nose and narrows lips and eyes.")
    if (face.mouth.opening or 0) > PARTED:
        notes.append("The lips are parted, so the mouth's measures are not those at rest.")
    return notes
