"""Which faces are visitors, and which are pictures on the wall.

A face is a visitor once it has moved or blinked, and until it has done neither for a long while.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np

from foveate.config.live import KioskTiming
from foveate.pipeline.events import GraphMatched
from foveate.pipeline.face import Face
from foveate.pipeline.geometry import Floats, Pixels
from foveate.realtime.frames import Result
from foveate.realtime.kiosk.motion import MotionDetector

REMEMBERED = 1024  # Ids that were greeted: more than the tracker remembers.
# Seconds for which a face that is out of sight is remembered, at least.
MEMORY = 3.0


@dataclass(slots=True, eq=False)
class Onlooker:
    """A face in view.

    Attributes:
        arrived: when it became a visitor; None if it is not one.
        graph: its annealing, (moments, nodes), as complex numbers relative to its eyes.
    """

    face: Face
    seen: float
    last_moved: float
    motion: MotionDetector
    arrived: float | None = None
    colour: int = 0
    graph: tuple[np.ndarray, np.ndarray] | None = None


def eye_frame(face: Face) -> tuple[complex, complex]:
    """The point between the eyes, and the vector from the right eye to the left."""
    right, left = (complex(*face.points[pair].mean(axis=0)) for pair in ([36, 39], [42, 45]))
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
        self._onlookers: dict[int, Onlooker] = {}
        self._greeted_ids: deque[int] = deque(maxlen=REMEMBERED)
        self._discoveries: deque[GraphMatched] = deque(maxlen=8)

    def present(self, time: float) -> list[Onlooker]:
        """The visitors in order of arrival, with those who were seen a moment ago."""
        near = [
            each for each in self._onlookers.values() if time - each.seen <= self._timing.linger
        ]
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
            onlooker = self._onlookers.setdefault(
                face.id, Onlooker(face, time, time, MotionDetector(time))
            )
            onlooker.face, onlooker.seen = face, time
            onlooker.graph = onlooker.graph or self._annealing(face, graphs)
            self._judge(onlooker, result.frame.image, time)
        memory = max(self._timing.linger, MEMORY)
        self._onlookers = {
            key: each for key, each in self._onlookers.items() if time - each.seen <= memory
        }

    def _judge(self, onlooker: Onlooker, image: Pixels, time: float) -> None:
        if onlooker.motion.moved(onlooker.face, image, time):
            onlooker.last_moved = time
            if onlooker.arrived is None:
                self._greet(onlooker, time)
        elif time - onlooker.last_moved > self._timing.still:
            onlooker.arrived = None

    def _greet(self, onlooker: Onlooker, time: float) -> None:
        taken = [each.colour for each in self._onlookers.values() if each.arrived is not None]
        onlooker.arrived, onlooker.colour = time, min(range(self._colours), key=taken.count)
        if onlooker.face.id not in self._greeted_ids:
            self._greeted_ids.append(onlooker.face.id)
            self.greeted += 1

    def _annealing(
        self, face: Face, graphs: list[GraphMatched]
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """The long annealing that found the face, moved to end where its graph lies now."""

        def lies_on_it(graph: GraphMatched) -> bool:
            return np.hypot(*(graph.path[-1].mean(axis=0) - centre(face))) < face.eye_distance

        if (now := next(filter(lies_on_it, graphs), None)) is None:
            return None
        found = next(filter(lies_on_it, reversed(self._discoveries)), now)
        path = (found.path - found.path[-1] + now.path[-1]) @ np.array([1, 1j])
        origin, axis = eye_frame(face)
        return (path - origin) / axis, now.edges


def _arrival(onlooker: Onlooker) -> float:
    return onlooker.arrived or 0.0
