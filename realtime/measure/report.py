"""Facial measurements as a table and as JSON."""

import json

from foveate.pipeline.anthropometry.measures import IRIS_MM, Value
from foveate.pipeline.anthropometry.subject import Subject
from foveate.pipeline.anthropometry.suitability import remarks
from foveate.realtime.measure.examination import Examination

NOTICE = "foveate is no medical device, and these values are no diagnosis."


def title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def cells(value: Value) -> tuple[str, str]:
    """A value, and its uncertainty with the unit."""
    return f"{value.value:z.1f}", f"± {value.uncertainty:.1f} {value.unit}"


def heading(result: Examination, subject: Subject) -> str:
    frames = subject.frames
    if result.is_picture:
        return f"Face {subject.face.id}"
    if len(frames) == 1:
        return f"Face {subject.face.id}, from frame {frames[0].number}"
    return f"Face {subject.face.id}, from its {len(frames)} best frames"


def footnotes(result: Examination) -> list[str]:
    scale = f"the iris, taken as {IRIS_MM} mm wide, which is less sure in infants"
    if result.pupil_distance is not None:
        scale = f"the given pupil distance of {result.pupil_distance:g} mm"
    return [
        f"Millimetres come from {scale}.",
        "± is one standard deviation. Left and right are the subject's.",
        NOTICE,
    ]


def table(result: Examination) -> str:
    lines = []
    for subject in result.measured:
        lines += [f"{result.source}: {heading(result, subject)}", ""]
        for name, value in subject.values.items():
            number, rest = cells(value)
            lines.append(f"  {title(name):<32}{number:>6} {rest}")
        lines += ["", *remarks(subject.frames[0].face)]
    return "\n".join([*lines, *footnotes(result), ""])


def _place(subject: Subject) -> dict[str, object]:
    face = subject.frames[0].face if subject.frames else subject.face
    return {"id": face.id, "box": [round(side, 2) for side in face.box]}


def json_line(result: Examination) -> str:
    faces = [
        {
            **_place(subject),
            "frames": [measured.number for measured in subject.frames],
            "measures": {
                name: {"value": round(value, 2), "unit": unit, "uncertainty": round(error, 2)}
                for name, (value, unit, error) in subject.values.items()
            },
            "remarks": remarks(subject.frames[0].face),
        }
        for subject in result.measured
    ]
    refused = [
        _place(subject) | refusal._asdict()
        for subject in result.refused
        if (refusal := subject.refusal)
    ]
    scale = "iris" if result.pupil_distance is None else "pupil_distance"
    return json.dumps(
        {
            "source": result.source,
            "faces": faces,
            "refused": refused,
            "scale": scale,
            "notice": NOTICE,
        }
    )
