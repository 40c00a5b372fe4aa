"""A fitted network learns, is seeded, and gives the same answers in the pipeline's 8-bit form."""

import numpy as np
import pytest

from foveate.pipeline.features.perceptron import LOCAL, run
from training.network import Inputs, Network, forward
from training.packing import LABEL_UNIT, as_bytes

RNG = np.random.default_rng(0)
INPUTS = Inputs(
    as_bytes(RNG.uniform(0.2, 1.8, (2000, 3, 8))), RNG.normal(size=(2000, 2)).astype(np.float32)
)
LABELS = INPUTS.labels * LABEL_UNIT
WANTED = np.column_stack(
    [
        LABELS[:, 0, 1] - LABELS[:, 2, 5],
        abs(LABELS[:, 1, 0] - 1) * 3,
        INPUTS.extras[:, 1] * 0.5,
    ]
)


def predict(network):
    return np.asarray(forward((network.weights, network.biases), network.mean, *INPUTS))


def fitted(hidden, epochs):
    network = Network(INPUTS, LOCAL, (*hidden, WANTED.shape[1]), seed=1)
    return network.train(INPUTS, lambda a, b: ((a - b) ** 2).sum(), [WANTED], epochs, rate=1e-2)


@pytest.mark.parametrize("hidden", [(), (LOCAL,), (2 * LOCAL, LOCAL)])
def test_the_packed_form_agrees_with_the_float_form(hidden):
    network = fitted(hidden, 40)
    predicted, perceptron, packed = predict(network), network.packed(scale=3.0), []
    assert ((predicted - WANTED).std(axis=0) < 0.3 * WANTED.std(axis=0)).all()
    for labels, extras in zip(LABELS[:200], INPUTS.extras, strict=False):
        memory = np.full(perceptron.memory, np.nan, np.float32)
        memory[: labels.size] = labels.ravel()
        memory[perceptron.extras : perceptron.extras + len(extras)] = extras
        run(perceptron, memory)
        packed.append(memory[perceptron.outputs : perceptron.outputs + WANTED.shape[1]])
    assert perceptron.weights.dtype == np.int8
    np.testing.assert_allclose(np.array(packed) / 3, predicted[:200], atol=0.03)


def test_the_same_seed_gives_the_same_network():
    np.testing.assert_array_equal(*(predict(fitted((LOCAL,), 2)) for _ in range(2)))
