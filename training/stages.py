"""The stages of training, and how their parts make the model files."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from foveate.pipeline.anthropometry import sites
from foveate.pipeline.anthropometry.sites import SiteOffsets
from foveate.pipeline.fitted import model
from foveate.pipeline.fitted.face_fit import FaceModel
from foveate.pipeline.fitted.fine_fit import FineModel
from foveate.pipeline.fitted.matcher import Matcher
from foveate.pipeline.fitted.model import Model
from foveate.pipeline.fitted.regression import Refiner
from foveate.pipeline.fitted.saliency import Saliency
from foveate.pipeline.fitted.shape_model import ShapeModel
from foveate.pipeline.head import mean
from foveate.pipeline.head.mean import HeadModel
from foveate.pipeline.models import load_model, save_model
from foveate.pipeline.paper import strategy as paper
from foveate.pipeline.paper.strategy import PaperModel
from foveate.pipeline.signals import readout
from foveate.pipeline.signals.readout import SignalModel
from training.anthropometry import train_site_offsets
from training.cascade import train_eye, train_face, train_mouth, train_rough
from training.check import train_check
from training.context import ArrayPart, CheckPart, Context
from training.eyes import train_edge_gains, train_eye_graph, train_visibility
from training.face_graph import rough_model, train_face_graph
from training.paper import train_paper
from training.saliency import train_saliency
from training.shapes import train_shape_model
from training.signals import train_head, train_signals


class Stage(NamedTuple):
    """Trains one part, of this `kind`, from the parts that it `needs`."""

    train: Callable[[Context], Any]
    kind: type
    needs: tuple[str, ...] = ()


_FACE = "shapes", "rough", "face"
_FITTED = (
    *_FACE,
    "saliency",
    "face-graph",
    "check",
    "eye",
    "mouth",
    "eye-graph",
    "edges",
    "visibility",
)
STAGES = {
    "shapes": Stage(train_shape_model, ShapeModel),
    "rough": Stage(train_rough, Refiner, ("shapes",)),
    "saliency": Stage(train_saliency, Saliency, ("shapes",)),
    "face": Stage(train_face, Refiner, ("shapes", "rough")),
    "face-graph": Stage(train_face_graph, Matcher, ("shapes", "rough", "saliency")),
    "check": Stage(train_check, CheckPart, (*_FACE, "saliency", "face-graph")),
    "eye": Stage(train_eye, Refiner, _FACE),
    "mouth": Stage(train_mouth, Refiner, _FACE),
    "eye-graph": Stage(train_eye_graph, Matcher, _FACE),
    "edges": Stage(train_edge_gains, ArrayPart, (*_FACE, "eye")),
    "visibility": Stage(train_visibility, ArrayPart, (*_FACE, "check", "eye-graph")),
    "head": Stage(train_head, HeadModel),
    "signals": Stage(train_signals, SignalModel, ("head",)),
    "paper": Stage(train_paper, PaperModel, ("head",)),
    "anthropometry": Stage(train_site_offsets, SiteOffsets, (*_FITTED, "head", "signals")),
}
"""Of those that can start, the earliest does. Each comes after all that it needs."""

_OWN_FILES = {
    "head": mean.FILE,
    "signals": readout.FILE,
    "paper": paper.FILE,
    "anthropometry": sites.FILE,
}


def write_models(parts: Mapping[str, Any], folder: Path) -> None:
    """Write each model file of which all parts are there."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in _OWN_FILES.keys() & parts.keys():
        save_model(parts[name], folder / _OWN_FILES[name])
    if parts.keys() >= set(_FITTED):
        rough = rough_model(parts, parts["face-graph"])
        face = FaceModel(parts["face"], *parts["check"])
        weights = parts["visibility"].values, parts["edges"].values
        fine = FineModel(parts["eye"], parts["mouth"], parts["eye-graph"], *weights)
        save_model(Model(parts["saliency"], rough, face, fine), folder / model.FILE)


def read_models(folder: Path) -> dict[str, Any]:
    """The inverse of `write_models`."""
    folder = folder.absolute()
    saliency, rough, face, fine = load_model(Model, folder / model.FILE)
    return {
        "shapes": rough.shape,
        "rough": Refiner(rough.window, rough.first, rough.second),
        "saliency": saliency,
        "face": face.points,
        "face-graph": rough.matcher,
        "check": CheckPart(face.check, face.embedder),
        "eye": fine.eye,
        "mouth": fine.mouth,
        "eye-graph": fine.matcher,
        "edges": ArrayPart(fine.gains),
        "visibility": ArrayPart(fine.visibility),
    } | {name: load_model(STAGES[name].kind, folder / file) for name, file in _OWN_FILES.items()}
