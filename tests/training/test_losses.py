import jax
import jax.numpy as jnp
import pytest

from training.losses import smooth_absolute, smooth_distance


def test_a_smooth_distance_pulls_a_far_point_straight_back_and_a_right_one_not_at_all():
    slope = jax.grad(lambda errors: smooth_distance(errors, 0.1).sum())
    far, right = slope(jnp.array([[30.0, -40.0, 0.0, 0.0]])).reshape(2, 2).tolist()
    assert far == pytest.approx([0.6, -0.8], abs=0.01) and right == [0, 0]


@pytest.mark.parametrize(("error", "slope"), [(-9.0, -1), (0.0, 0), (0.001, 0.01), (900.0, 1)])
def test_a_smooth_absolute_error_is_a_parabola_near_zero_alone(error, slope):
    assert jax.grad(smooth_absolute)(error, 0.1) == pytest.approx(slope, abs=1e-4)
