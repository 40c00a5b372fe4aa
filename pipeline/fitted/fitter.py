"""Verification and structural analysis of one region, with the fitted model."""

from typing import Literal

from foveate.config.settings import Settings
from foveate.pipeline.budget import WorkBudget
from foveate.pipeline.detection import Detection
from foveate.pipeline.events import Judged, Observer
from foveate.pipeline.features.windows import Picture
from foveate.pipeline.fitted.face_fit import Check, fit_face
from foveate.pipeline.fitted.fine_fit import EyeReport, fit_fine
from foveate.pipeline.fitted.fixation import Fixation
from foveate.pipeline.fitted.following import GRAPH_WEIGHT, follow_face
from foveate.pipeline.fitted.model import Model, default_model, held_default, hold_model
from foveate.pipeline.fitted.reports import report_eye, report_match
from foveate.pipeline.fitted.rough_fit import NO_GRAPH, NOWHERE, fit_rough, verify_fixation
from foveate.pipeline.fitted.saliency import SOFTNESS
from foveate.pipeline.geometry import Points, log_odds, sigmoid
from foveate.pipeline.structure.shape import MIRROR, mirrored

# A verdict is the sum of the stages' evidence, in log-odds.
SALIENCY_WEIGHT = 0.3
# Saliency and graph together refuse a fixation under these: as it is, and once roughly aligned.
FIRST_GATE, SECOND_GATE = -6.0, -2.0
HOPELESS = -4.0  # The sum under which a second fit is not worth making.
NEW_THRESHOLD = 2.5  # The sum at which a new face has confidence ½.
MOST_FITS, AGREED = 4, 0.025  # Two fits agree within this many eye distances.


class Fitter:
    """Attributes:
    leniency: the log-odds by which a `min_confidence` under ½ lowers every other threshold.
    """

    def __init__(self, settings: Settings, model: Model | None = None) -> None:
        self.settings, self.model = settings, model or default_model()
        self._held = hold_model(model) if model else held_default()
        self._rough, self._face, self._fine = self._held.value
        self.leniency = max(-log_odds(settings.min_confidence), 0)

    def detect(
        self, picture: Picture, fixation: Fixation, number: int, observer: Observer | None
    ) -> Detection | None:
        """Decide whether a fixation is a new face, by fits of which every other is in a mirror."""
        salient = SOFTNESS * log_odds(min(max(fixation.saliency, 0.01), 0.99))
        shape, matched = self._verify(picture, fixation, salient, number, observer)
        if shape is None:
            self._judge(sigmoid(salient + matched), number, "graph", observer)
            return None
        shapes, earlier = self.model.rough.shape, SALIENCY_WEIGHT * salient + GRAPH_WEIGHT * matched
        check = fit_face(self._face, shapes, picture, shape)
        if (evidence := earlier + check.evidence - NEW_THRESHOLD) >= HOPELESS - self.leniency:
            shape, check = self._with_mirror(picture, shape, check, abs(fixation.axis))
            evidence = earlier + check.evidence - NEW_THRESHOLD
        if not self._judge(confidence := sigmoid(evidence), number, "structure", observer):
            return None
        graphs, edges = self.settings.graphs, self.settings.structure.follow_edges
        steps = graphs.tracking_steps if graphs.eye else NO_GRAPH
        found, right, left = fit_fine(
            self._fine, shapes, picture, shape, check, confidence, steps, True, edges
        )
        if observer:
            self._report_eyes(right, left, number, observer)
        return found

    def follow(
        self,
        picture: Picture,
        predicted: Points,
        size: float,
        budget: WorkBudget,
        observer: Observer | None,
    ) -> Detection | None:
        """Find a known face again, near where it is expected."""
        graphs = self.settings.graphs
        steps = round(graphs.tracking_steps * budget.annealing)
        found, report = follow_face(
            self._held,
            picture,
            predicted,
            size,
            steps if graphs.face else NO_GRAPH,
            steps if graphs.eye else NO_GRAPH,
            budget.fine,
            self.settings.structure.follow_edges,
            observer is not None,
        )
        enough = found.confidence >= self.settings.min_confidence
        if observer and report:
            report_match(observer, "face", 0, self.model.rough.matcher.graph, report.match, enough)
            if self._judge(found.confidence, 0, "structure", observer):
                self._report_eyes(report.right, report.left, 0, observer)
        return found if enough else None

    def _verify(
        self,
        picture: Picture,
        fixation: Fixation,
        salient: float,
        number: int,
        observer: Observer | None,
    ) -> tuple[Points | None, float]:
        """A rough shape unless the face graph refuses the fixation, and that graph's evidence."""
        graphs, head_start = self.settings.graphs, salient + self.leniency
        shape, match, matched, gave_up = verify_fixation(
            self._rough, picture, fixation, graphs, FIRST_GATE - head_start
        )
        passed = not gave_up and (matched > SECOND_GATE - head_start or not graphs.face)
        if observer:
            report_match(observer, "face", number, self.model.rough.matcher.graph, match, passed)
        return shape if passed else None, matched

    def _with_mirror(
        self, picture: Picture, shape: Points, check: Check, size: float
    ) -> tuple[Points, Check]:
        """The mean of a fit and of the next one, made in a mirror, once two of them agree."""
        for _ in range(MOST_FITS - 1):
            picture, before, other = picture._replace(mirrored=not picture.mirrored), shape, check
            shape, _, _ = fit_rough(
                self._rough, picture, mirrored(before), NOWHERE, False, NO_GRAPH
            )
            check = fit_face(self._face, self.model.rough.shape, picture, shape)
            if check.evidence < HOPELESS or abs(shape - mirrored(before)).mean() < AGREED * size:
                break
        if picture.mirrored:
            shape, check, before, other = before, other, shape, check
        hidden, errors, depth = (
            (one + two[MIRROR]) / 2 for one, two in zip(check[1:4], other[1:4], strict=True)
        )
        mean = Check((check.evidence + other.evidence) / 2, hidden, errors, depth, check.embedding)
        return (shape + mirrored(before)) / 2, mean

    def _judge(
        self,
        confidence: float,
        number: int,
        stage: Literal["graph", "structure"],
        observer: Observer | None,
    ) -> bool:
        enough = confidence >= self.settings.min_confidence
        if observer:
            observer(Judged(number, confidence, None if enough else stage))
        return enough

    def _report_eyes(
        self, right: EyeReport, left: EyeReport, number: int, observer: Observer
    ) -> None:
        report_eye(observer, number, self.model.fine.matcher.graph, right, left=False)
        report_eye(observer, number, self.model.fine.matcher.graph, left, left=True)
