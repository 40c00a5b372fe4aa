"""What the stages did with one picture, and in words why they found no face."""

from typing import Literal, NamedTuple, TypeVar

from foveate.config.settings import Settings
from foveate.pipeline import find_faces
from foveate.pipeline.attention.area import smallest_face
from foveate.pipeline.events import EdgeFollowed, Event, GraphMatched, Judged
from foveate.pipeline.face import Face
from foveate.pipeline.geometry import Pixels
from foveate.pipeline.paper.strategy import LARGEST, SMALLEST, paper_model

Kind = TypeVar("Kind")
Outcome = Literal["face", "eye", "nose", "mouth", "graph", "structure"]
"""What a fixation turned out to be, or the stage that refused it."""

PORTRAIT = (
    "The published method needs an upright portrait with both eyes open, and"
    f" {SMALLEST:.0%} to {LARGEST:.0%} of the picture's shorter side apart. Crop the picture"
    " to head and shoulders, or leave out --preset paper."
)


class Refusal(NamedTuple):
    stage: str
    reason: str
    advice: str

    def __str__(self) -> str:
        return f"No face: {self.stage} said no. {self.reason}"


class Explanation(NamedTuple):
    name: str
    image: Pixels
    settings: Settings
    events: list[Event]
    faces: list[Face]

    @property
    def published(self) -> bool:
        return self.settings.strategy == "paper"

    @property
    def threshold(self) -> float | None:
        """The cost up to which a graph is accepted, where that alone decides."""
        return paper_model().eye.threshold if self.published else None

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [event for event in self.events if isinstance(event, kind)]

    def outcomes(self) -> dict[int, Outcome]:
        """By the fixations' numbers."""
        if not self.published:
            return {one.fixation: one.refused_by or "face" for one in self.all(Judged)}
        outcomes: dict[int, Outcome] = {
            one.fixation: "eye" if one.accepted else "graph" for one in self.all(GraphMatched)
        }
        for edge in self.all(EdgeFollowed):
            if edge.kind in ("nose", "lip"):
                outcomes[edge.fixation] = "nose" if edge.kind == "nose" else "mouth"
        return outcomes

    def refusal(self) -> Refusal | None:
        """The last stage that any region reached, if none turned out to be a face."""
        if self.faces:
            return None
        verdicts = {verdict.refused_by for verdict in self.all(Judged)}
        smallest = smallest_face(self.image.shape[0], self.image.shape[1], self.settings.search)
        size = f"Faces are looked for from {smallest:.0f} pixels between the eyes"
        if None in verdicts:
            advice = f"{size}. Check search.min_eye_distance, search.region and search.ignore."
            return Refusal("a setting", "A face was too small, or in an area left out.", advice)
        if "structure" in verdicts:
            stage, reason = "structural analysis", "A graph passed, but the details were no face's."
            advice = "Try more light or a sharper picture, or --set min_confidence=0.2."
        elif "graph" in verdicts:
            stage, reason = "verification", "Some regions were salient, but no graph fitted."
            advice = "Face the camera with nothing over the eyes; for a turned picture, --rotate."
            if any(match.accepted for match in self.all(GraphMatched)):
                reason = "An eye was verified, but no second one beside it."
        else:
            stage, reason = "attention", "No region was salient enough for a fixation."
            advice = f"{size}. Come closer or add light; for a turned picture, --rotate."
        return Refusal(stage, reason, PORTRAIT if self.published else advice)


def explain(name: str, image: Pixels, settings: Settings) -> Explanation:
    events: list[Event] = []
    faces = find_faces(image, settings, observer=events.append)
    return Explanation(name, image, settings, events, faces)
