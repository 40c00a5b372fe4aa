"""Tracking for a loop of one's own."""

from collections.abc import Iterator

from foveate.config import Settings
from foveate.pipeline import warm_up
from foveate.pipeline.face import Face
from foveate.realtime.drawing import paint
from foveate.realtime.runner.session import Session
from foveate.realtime.runner.threads import POLL
from foveate.realtime.sources.decoding import Image
from foveate.realtime.sources.opening import SourceName, open_source


def track(
    source: SourceName = None, settings: Settings | None = None, *, loop: bool = False
) -> Iterator[tuple[Image, list[Face]]]:
    """Give the newest frame and its faces, again and again.

        for frame, faces in track(0):
            cv2.imshow("faces", draw(frame, faces))

    Capture and analysis run on their own threads, so a slow loop skips frames and never lags.
    Leaving the loop stops them and releases the camera. Each frame is yours to draw on and keep.

    Args:
        source: a camera's number, name or device path, a URL, or a file, played at its own pace.
        loop: play a file again and again.

    Raises:
        FoveateError: if the source cannot be opened. One that fails later is opened again.
    """
    settings = settings or Settings()
    warm_up()
    paint.warm_up()
    with Session(open_source(source, settings, loop=loop), settings) as session:
        while not session.over:
            for result in session.results(POLL)[-1:]:
                yield result.frame.image, result.faces
