"""Which faces are visitors, and which are pictures on the wall.

A face is a visitor once it has moved or blinked, and until it has done neither for a long while.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np

from foveate.config.live import KioskTiming
from foveate.pipeline.events import GraphMatched
from foveate.pipeline.face import Face
from foveate.realtime.drawing.kiosk.stirring import Stirring
from foveate.realtime.drawing.overlay import eye_distance
from foveate.realtime.drawing.paint import Floats, Image
from foveate.realtime.outputs.base import Result

REMEMBERED = 1024  # Ids that were greeted: more than the tracker remembers.
# Seconds for which a face that is out of sight is remembered, at least.
MEMORY = 3.0


@dataclass(slots=True, eq=False)
class Guest:
    """A face in view.

    Attributes:
        arrived: when it became a visitor; None if it is not one.
        graph: its annealing, (moments, nodes), as complex numbers relative to its eyes.
    """

    face: Face
    seen: float
    stirred: float
    stirring: Stirring
    arrived: float | None = None
    colour: int = 0
    graph: tuple[np.ndarray, np.ndarray] | None = None


def eye_frame(face: Face) -> tuple[complex, complex]:
    """The point between the eyes, and the vector from the right eye to the left."""
    right, left = (complex(*face.points[pair].mean(axis=0)) for pair in ([36, 39], [42, 45]))
    if not abs(left - right) > 0:
        return complex(*centre(face)), eye_distance(face)
    return (left + right) / 2, left - right


def centre(face: Face) -> Floats:
    x, y, width, height = face.box
    return np.array([x + width / 2, y + height / 2], np.float32)


class Visitors:
    """Attributes:
    greeted: how many there have been. Whoever returns under the same id counts once.
    """

    def __init__(self, timing: KioskTiming, colours: int) -> None:
        self._timing, self._colours = timing, colours
        self.greeted = 0
        self._guests: dict[int, Guest] = {}
        self._greeted_ids: deque[int] = deque(maxlen=REMEMBERED)
        self._discoveries: deque[GraphMatched] = deque(maxlen=8)

    def present(self, time: float) -> list[Guest]:
        """The visitors in order of arrival, with those who were seen a moment ago."""
        near = [each for each in self._guests.values() if time - each.seen <= self._timing.linger]
        return sorted((each for each in near if each.arrived is not None), key=_arrival)

    def note(self, result: Result) -> None:
        time = result.frame.time
        graphs = [
            event
            for event in result.events
            if isinstance(event, GraphMatched) and event.kind == "face" and event.accepted
        ]
        self._discoveries.extend(graph for graph in graphs if graph.fixation)
        for face in result.faces:
            guest = self._guests.setdefault(face.id, Guest(face, time, time, Stirring(time)))
            guest.face, guest.seen = face, time
            guest.graph = guest.graph or self._annealing(face, graphs)
            self._judge(guest, result.frame.image, time)
        memory = max(self._timing.linger, MEMORY)
        self._guests = {
            key: each for key, each in self._guests.items() if time - each.seen <= memory
        }

    def _judge(self, guest: Guest, image: Image, time: float) -> None:
        if guest.stirring.stirs(guest.face, image, time):
            guest.stirred = time
            if guest.arrived is None:
                self._greet(guest, time)
        elif time - guest.stirred > self._timing.still:
            guest.arrived = None

    def _greet(self, guest: Guest, time: float) -> None:
        taken = [each.colour for each in self._guests.values() if each.arrived is not None]
        guest.arrived, guest.colour = time, min(range(self._colours), key=taken.count)
        if guest.face.id not in self._greeted_ids:
            self._greeted_ids.append(guest.face.id)
            self.greeted += 1

    def _annealing(
        self, face: Face, graphs: list[GraphMatched]
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """The long annealing that found the face, moved to end where its graph lies now."""

        def lies_on_it(graph: GraphMatched) -> bool:
            return np.hypot(*(graph.path[-1].mean(axis=0) - centre(face))) < eye_distance(face)

        if (now := next(filter(lies_on_it, graphs), None)) is None:
            return None
        found = next(filter(lies_on_it, reversed(self._discoveries)), now)
        path = (found.path - found.path[-1] + now.path[-1]) @ np.array([1, 1j])
        origin, axis = eye_frame(face)
        return (path - origin) / axis, now.edges


def _arrival(guest: Guest) -> float:
    return guest.arrived or 0.0
