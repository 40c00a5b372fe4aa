"""OSC over UDP, for TouchDesigner, Max, Pure Data and their kin."""

import contextlib
import re
import socket
import struct
from collections.abc import Iterable, Iterator

import numpy as np
from pythonosc.parsing.osc_types import write_string

from foveate.config.errors import FoveateError, UsageError
from foveate.pipeline.face import Face
from foveate.pipeline.landmarks import INDEX
from foveate.realtime.frames import Result
from foveate.realtime.outputs.fields import ALL, Column, Selection

# Below 1,400 bytes, so that no datagram is cut into fragments.
LONGEST_DATAGRAM = 1396
_BUNDLE = b"#bundle\0" + struct.pack(">Q", 1)  # The time tag 1 means "at once".
_TARGET = re.compile(r"(?:\[?(?P<host>.*?)\]?:)?(?P<port>\d{1,5})")


class OscOutput:
    """Sends each frame as bundles. A face keeps its slot for as long as it is seen.

    Args:
        target: `HOST:PORT`, or a port alone for this machine.
        slots: how many faces there can be.
    """

    def __init__(self, target: str, slots: int, selection: Selection = ALL) -> None:
        family, self._address = resolve_address(target)
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._slots = [_Slot(f"/foveate/face/{number}", selection) for number in range(slots)]
        self._count, self._frame = _head("/foveate/count", "i"), _head("/foveate/frame", "i")

    def write(self, result: Result) -> None:
        faces = {face.id: face for face in result.faces}
        taken = {slot.id for slot in self._slots}
        newcomers = (each for each in faces if each not in taken)
        height, width = result.frame.image.shape[:2]
        parts = [self._frame + _int(result.frame.number), self._count + _int(len(faces))]
        for slot in self._slots:
            if slot.id not in faces:
                slot.id = next(newcomers, None)
            parts += slot.messages(None if slot.id is None else faces[slot.id], width, height)
        for datagram in _bundles(parts):
            # As with any loss on the way, the next frame makes up for a network that is down.
            with contextlib.suppress(OSError):
                self._socket.sendto(datagram, self._address)

    def close(self) -> None:
        self._socket.close()


class _Slot:
    """The messages of one slot. All that never changes in them is encoded once."""

    def __init__(self, prefix: str, selection: Selection) -> None:
        self.id: int | None = None
        self._present = _head(f"{prefix}/present", "i")
        self._id = _head(f"{prefix}/id", "i")
        self._confidence = _head(f"{prefix}/confidence", "f")
        self._selection = selection
        self._heads = [
            _head(f"{prefix}/{'/'.join(path)}", "i" if field.decimals is None else "f")
            for field, path in selection.columns
        ]
        self._rows = np.array([INDEX[name] for name in selection.landmarks], np.intp)
        self._points = [_head(f"{prefix}/landmarks/{name}", "fff") for name in selection.landmarks]

    def messages(self, face: Face | None, width: int, height: int) -> list[bytes]:
        if face is None:
            return [self._present + _int(0)]
        messages = [
            self._present + _int(1),
            self._id + _int(face.id),
            self._confidence + struct.pack(">f", face.confidence),
        ]
        values = self._selection.values(face)
        for column, head, value in zip(self._selection.columns, self._heads, values, strict=True):
            if value is None:
                continue
            if column.field.decimals is None:
                messages.append(head + _int(int(value)))
            else:
                messages.append(head + struct.pack(">f", _scaled(column, value, width, height)))

        table = np.empty((len(face.points), 3), ">f4")
        table[:, :2] = ((face.points + 0.5) / (width, height)).clip(0, 1)
        table[:, 2] = face.point_confidence
        table = table[self._rows]
        found = np.isfinite(table[:, 0]).tolist()
        rows = zip(self._points, table.view("V12").ravel().tolist(), found, strict=True)
        return messages + [head + values for head, values, is_found in rows if is_found]


def _scaled(column: Column, value: float, width: int, height: int) -> float:
    """Pixels become fractions of the frame, from edge to edge."""
    if column.field.unit != "px":
        return value
    part = column.path[-1]
    value += 0.5 if part in ("x", "y") else 0
    return min(max(value / (height if part in ("y", "height") else width), 0), 1)


def _head(address: str, tags: str) -> bytes:
    """A bundle's element up to its arguments, which take four bytes each."""
    head = write_string(address) + write_string("," + tags)
    return _int(len(head) + 4 * len(tags)) + head


def _int(value: int) -> bytes:
    return struct.pack(">i", value % 2**31)


def _bundles(messages: Iterable[bytes]) -> Iterator[bytes]:
    parts, size = [_BUNDLE], len(_BUNDLE)
    for message in messages:
        if size + len(message) > LONGEST_DATAGRAM:
            yield b"".join(parts)
            parts, size = [_BUNDLE], len(_BUNDLE)
        parts.append(message)
        size += len(message)
    yield b"".join(parts)


def resolve_address(target: str) -> tuple[socket.AddressFamily, tuple]:
    found = _TARGET.fullmatch(target.strip())
    if found is None or not 0 < int(found["port"]) < 2**16:
        raise UsageError(f"--osc takes PORT or HOST:PORT, such as 9000, not '{target}'")
    host = found["host"] or "127.0.0.1"
    try:
        choices = socket.getaddrinfo(host, int(found["port"]), type=socket.SOCK_DGRAM)
    except (OSError, UnicodeError):
        raise FoveateError(f"--osc: the host '{host}' is not known") from None
    # Most receivers listen on IPv4 alone, though "localhost" often gives IPv6 first.
    family, *_, address = min(choices, key=lambda choice: choice[0] != socket.AF_INET)
    return family, address
