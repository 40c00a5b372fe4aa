"""Training the saliency kernels and the perceptron behind them, with mined negatives."""

import cmath
from collections.abc import Callable, Sequence

import numpy as np
from jax import Array

from foveate.pipeline.features.filters import DIRECTIONS
from foveate.pipeline.features.labels import WindowSpec, extract_features, grid
from foveate.pipeline.features.perceptron import LOCAL
from foveate.pipeline.features.windows import Picture
from foveate.pipeline.fitted.pyramid import WIDEST_TOLERANCE
from foveate.pipeline.fitted.saliency import (
    FIELD,
    KERNEL,
    KERNELS,
    STRIDE,
    Saliency,
    Tile,
    first_pass,
    map_saliency,
    respond,
    tile_step,
    write_place_inputs,
)
from foveate.pipeline.fitted.shape_model import ShapeModel
from foveate.pipeline.geometry import Floats, Pixels, align
from training.camera import Rng, log_uniform
from training.cases import ROOMY_BELOW, Case
from training.context import Context
from training.losses import cross_entropy, smooth_absolute
from training.network import Inputs, Network
from training.packing import LABEL_UNIT, as_bytes, blank

DENSITY, POOLING = 3.5, 0.12
PASSED = 0.05  # The share of places in clutter that the kernels pass on to the perceptron.
MARGIN = 2  # Cells around a field, so that its responses are as they would be in a large tile.


def _field(picture: Picture, centre: complex, axis: complex) -> Pixels:
    window = WindowSpec(DENSITY, FIELD + 2 * MARGIN, FIELD + 2 * MARGIN, POOLING)
    return as_bytes(
        extract_features(picture, window, centre, axis).responses[MARGIN:-MARGIN, MARGIN:-MARGIN]
    )


def _on_faces(
    rng: Rng, shapes: ShapeModel, cases: Sequence[Case], count: int
) -> tuple[Pixels, Floats, Pixels]:
    """Fields on faces with the votes they should cast, and fields that miss a face."""
    cases = [case for case in cases if case.size < ROOMY_BELOW and case.hidden[17:].mean() < 0.55]
    fields, votes, misses = [], [], []
    for n in range(count):
        case = cases[n % len(cases)]
        axis, centre = align(shapes.mean, case.shape, shapes.weights)
        roll = rng.uniform(-0.9, 0.9) if rng.random() < 0.4 else rng.normal(0, 0.2)
        twist = complex(rng.uniform(-1, 1) * np.log(WIDEST_TOLERANCE), roll)
        shift = complex(*rng.uniform(-0.55, 0.55, 2)) * STRIDE / DENSITY
        window = axis / cmath.exp(twist)
        fields.append(_field(case.picture, centre - shift * window, window))
        votes.append((shift.real, shift.imag, twist.real, twist.imag))
        if n % 5 == 0:
            away = cmath.rect(rng.uniform(0.9, 1.5), 6.3 * rng.random())
            zoom, away = (log_uniform(rng, 0.5, 1.2), away) if n % 2 else (0.4, rng.random() * away)
            misses.append(_field(case.picture, centre + away * axis, window * zoom))
    return np.array(fields), np.array(votes, np.float32), np.array(misses)


def whole_scene(rng: Rng, model: Saliency, scene: Picture) -> tuple[Picture, Tile]:
    """One level of a scene's pyramid, at some size and perhaps mirrored."""
    size, side = log_uniform(rng, 9, 40), len(scene.pixels)
    step, mirror = tile_step(model, size), bool(rng.random() < 0.5)
    corner = complex(*rng.uniform(0, step, 2)) - side * mirror
    count = int(side / step)
    return scene._replace(mirrored=mirror), Tile(0, corner, size, count, count)


def _mine(
    rng: Rng,
    model: Saliency,
    scenes: Sequence[Picture],
    pick: Callable[[Picture, Tile, Floats], np.ndarray],
    count: int,
) -> Pixels:
    """Fields from clutter where `pick` marks a place: at most 40 from one look at a scene."""
    fields: list[Pixels] = []
    for _ in range(count // 8):
        picture, tile = whole_scene(rng, model, scenes[int(rng.integers(len(scenes)))])
        responses = respond(model, picture, tile)
        for y, x in STRIDE * rng.permutation(np.argwhere(pick(picture, tile, responses)))[:40]:
            fields.append(as_bytes(responses[y : y + FIELD, x : x + FIELD]))
        if len(fields) >= count:
            break
    return np.array(fields, np.uint8).reshape(-1, FIELD, FIELD, DIRECTIONS)


def _first_odds(model: Saliency, tile: Tile, responses: Floats) -> Floats:
    odds = np.empty((tile.rows, tile.columns), np.float32)
    first_pass(model, responses, odds)
    return odds


def _train_kernels(
    rng: Rng, model: Saliency, faces: Pixels, others: Pixels, scenes: Sequence[Picture]
) -> Saliency:
    inner = slice((FIELD - KERNEL) // 2, (FIELD + KERNEL) // 2)
    labels = np.concatenate([part[:, inner, inner] for part in (faces, others)])
    inputs = Inputs(labels.reshape(len(labels), 1, -1), np.zeros((len(labels), 0), np.float32))
    network = Network(inputs, KERNELS, (1,), seed=0)
    is_face = np.arange(len(labels))[:, None] < len(faces)
    network.train(inputs, lambda *both: cross_entropy(*both).sum(), [is_face], 8, 6e-3, 0.02)
    weights, biases = network.first_layer()
    model = model._replace(
        kernels=weights.reshape(KERNEL, KERNEL * DIRECTIONS, KERNELS),
        mixture=np.stack([biases[0], network.weights[1][:, 0]]).astype(np.float32),
        bias=float(network.biases[1][0]),
    )
    looks = [whole_scene(rng, model, scene) for scene in scenes[:600]]
    odds = [_first_odds(model, one[1], respond(model, *one)).ravel() for one in looks]
    return model._replace(least=float(np.quantile(np.concatenate(odds), 1 - PASSED)))


def _train_perceptron(
    model: Saliency, faces: Pixels, votes: Floats, others: Pixels, epochs: float
) -> Saliency:
    shape = len(model.places), len(model.offsets) * DIRECTIONS
    labels = np.empty((len(faces) + len(others), *shape), np.uint8)
    label = np.empty(labels[0].size, np.float32)
    for row, field in enumerate(one for part in (faces, others) for one in part):
        write_place_inputs(model, field * np.float32(LABEL_UNIT), 0, 0, label)
        labels[row] = as_bytes(label).reshape(shape)
    inputs = Inputs(labels, np.zeros((len(labels), 0), np.float32))

    def loss(outputs: Array, is_face: Array, wanted: Array) -> Array:
        astray = smooth_absolute(outputs[:, 1:] - wanted, 0.1).sum(axis=1)
        return (cross_entropy(outputs[:, 0], is_face) + 0.4 * is_face * astray).sum()

    targets = np.arange(len(labels)) < len(faces), np.pad(votes, ((0, len(others)), (0, 0)))
    network = Network(inputs, LOCAL, (64, 5), seed=1).train(inputs, loss, targets, epochs, 3e-3)
    return model._replace(perceptron=network.packed())


def train_saliency(context: Context) -> Saliency:
    shapes, cases, scenes = context.parts["shapes"], context.pictures.cases, context.pictures.scenes
    rng, count = np.random.default_rng(3), int(1.5 * len(cases))
    kernels, mixture = np.zeros((1, 1, 1), np.float32), np.zeros((1, 1), np.float32)
    model = Saliency(DENSITY, POOLING, kernels, mixture, 0.0, 0.0, grid(3, 3), grid(4, 1), blank(0))
    faces, votes, misses = _on_faces(rng, shapes, cases, count)

    def anywhere(picture: Picture, tile: Tile, responses: Floats) -> np.ndarray:
        return np.ones((tile.rows, tile.columns), bool)

    def passed(picture: Picture, tile: Tile, responses: Floats) -> np.ndarray:
        return _first_odds(model, tile, responses) >= model.least

    def salient(picture: Picture, tile: Tile, responses: Floats) -> np.ndarray:
        return map_saliency(model, picture, tile)[0] > 0.35

    others = _mine(rng, model, scenes, anywhere, count)
    model = _train_kernels(rng, model, faces, others, scenes)
    others = np.concatenate([others, _mine(rng, model, scenes, passed, count // 2)])
    model = _train_kernels(rng, model, faces, others, scenes)
    others = np.concatenate([misses, _mine(rng, model, scenes, passed, count)])
    model = _train_perceptron(model, faces, votes, others, 2)
    others = np.concatenate([others, _mine(rng, model, scenes, salient, count)])
    return _train_perceptron(model, faces, votes, others, 6)
