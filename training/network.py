"""Training a perceptron by AdamW. JAX takes the gradients."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from foveate.pipeline.features.perceptron import Perceptron
from foveate.pipeline.geometry import Floats, Pixels
from training.packing import LABEL_UNIT, Layer, pack

LABEL_GAIN = 2.5  # Brings centred labels to a deviation of about 1.
BATCH, WARM_UP = 256, 200
LEAST_STEPS = 300  # So that a small share of the pictures still gives a model that works.

Loss = Callable[..., jax.Array]
"""From a batch's outputs, and its rows of each target, to one number."""

# Each thread of the training runs its own steps, and waits for them.
jax.config.update("jax_cpu_enable_async_dispatch", False)


class Inputs(NamedTuple):
    """`labels` is (rows, groups, size) of bytes; `extras` is (rows, an even number)."""

    labels: Pixels
    extras: Floats


def forward(values: Any, mean: Floats, labels: Any, extras: Any) -> jax.Array:
    weights, biases = values
    centred = (labels.astype(jnp.float32) - mean) * (LABEL_UNIT * LABEL_GAIN)
    local = jnp.einsum("rgs,gsl->rgl", centred, weights[0]).reshape(len(labels), -1)
    units = jnp.hstack([jax.nn.relu(local + biases[0]), extras])
    for matrix, bias in zip(weights[1:-1], biases[1:-1], strict=True):
        units = jax.nn.relu(units @ matrix + bias)
    return units @ weights[-1] + biases[-1]


class Network:
    """A first layer of `local` units for each label, and dense layers of these widths."""

    def __init__(self, inputs: Inputs, local: int, widths: Sequence[int], seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        _, groups, size = inputs.labels.shape
        some = inputs.labels[:: max(len(inputs.labels) // 20_000, 1)]
        self.mean = some.mean(axis=0, dtype=np.float64).astype(np.float32)
        fans = [groups * local + inputs.extras.shape[1], *widths]
        shapes = [(groups, size, local), *zip(fans, widths, strict=False)]
        self.weights = [
            (self.rng.normal(size=shape) / np.sqrt(shape[-2])).astype(np.float32)
            for shape in shapes
        ]
        self.weights[-1] *= 0.1
        self.biases = [np.zeros(width, np.float32) for width in (groups * local, *widths)]

    def train(
        self,
        inputs: Inputs,
        loss: Loss,
        targets: Sequence[np.ndarray],
        epochs: float,
        rate: float = 2e-3,
        decay: float = 0.5,
    ) -> "Network":
        """Each of `targets` has a row for each of the inputs. `decay` is that of the weights."""
        count = len(inputs.labels)
        steps = max(int(epochs * count / BATCH), LEAST_STEPS)
        order = np.concatenate(
            [self.rng.permutation(count) for _ in range(steps * BATCH // count + 1)]
        )
        optimiser = optax.adamw(
            lambda step: rate * jnp.minimum((step + 1) / WARM_UP, 1) * (1 - step / steps),
            b2=0.99,
            eps=1e-6,
            weight_decay=decay,
            mask=(True, False),
        )

        @partial(jax.jit, donate_argnums=(0, 1))
        def step(values: Any, state: Any, labels: Any, extras: Any, *wanted: Any) -> Any:
            slopes = jax.grad(lambda at: loss(forward(at, self.mean, labels, extras), *wanted))
            changes, state = optimiser.update(slopes(values), state, values)
            return optax.apply_updates(values, changes), state

        columns: list[np.ndarray] = [inputs.labels, inputs.extras, *targets]
        values = jax.tree.map(jnp.array, (self.weights, self.biases))
        state = optimiser.init(values)
        for rows in order[: steps * BATCH].reshape(steps, BATCH):
            values, state = step(values, state, *(each[rows] for each in columns))
        self.weights, self.biases = jax.tree.map(np.array, values)
        return self

    def first_layer(self) -> tuple[Floats, Floats]:
        """Its weights and biases, for labels as the pipeline gives them."""
        weights = self.weights[0] * LABEL_GAIN
        shift = np.einsum("gs,gsl->gl", self.mean * LABEL_UNIT, weights)
        return weights, self.biases[0].reshape(shift.shape) - shift

    def packed(self, scale: float = 1.0) -> Perceptron:
        """The pipeline's form, with the outputs multiplied by `scale`."""
        groups, size, local = self.weights[0].shape
        reads, usual = groups * size, self.mean * LABEL_UNIT
        layers = [
            Layer(weights, bias, usual[group], group * size, reads + group * local)
            for group, (weights, bias) in enumerate(zip(*self.first_layer(), strict=True))
        ]
        for weights, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            factor, to = scale if weights is self.weights[-1] else 1.0, reads + len(weights)
            layers.append(Layer(weights * factor, bias * factor, np.zeros(len(weights)), reads, to))
            reads = to
        return pack(layers, groups * (size + local))
