"""The terms that the networks' losses are made of, element by element."""

import jax
import jax.numpy as jnp
from optax import losses


def cross_entropy(log_odds: jax.Array, truth: jax.Array) -> jax.Array:
    return losses.sigmoid_binary_cross_entropy(log_odds, truth.astype(jnp.float32))


def smooth_absolute(error: jax.Array, within: float) -> jax.Array:
    """|error|, rounded off to a parabola `within` this much of 0."""
    return within * losses.log_cosh(error / within)


def smooth_distance(errors: jax.Array, within: float) -> jax.Array:
    """The same for points: from (rows, x and y of each) to (rows, points)."""
    distance = jnp.sqrt((errors.reshape(len(errors), -1, 2) ** 2).sum(axis=2) + 1e-12)
    return distance - within * jnp.log1p(distance / within)
