"""Growing a maximum of saliency to an ellipse (Attentive Processing Strategy, equation 3)."""

import math

from foveate.pipeline.events import Ellipse
from foveate.pipeline.geometry import Floats, Gaussian, Points, contour
from foveate.pipeline.jit.compiler import loop

REGION = 6.0  # The contour line h that bounds a region: it holds 95% of a Gaussian's mass.
ROUNDS = 3


@loop
def fit_ellipse(points: Points, saliency: Floats, start: Gaussian, least: float) -> Gaussian:
    """Fit a Gaussian to the saliency within `start`'s region, and again within its own.

    `least` is a variance added along both axes: what one sample stands for.
    """
    fitted = start
    for _ in range(ROUNDS):
        mass, mean, xx, xy, yy = 0.0, 0j, 0.0, 0.0, 0.0
        for n in range(len(points)):
            if saliency[n] > 0 and contour(fitted, points[n]) <= REGION:
                offset = points[n] - fitted.centre
                mass += saliency[n]
                mean += saliency[n] * offset
                xx += saliency[n] * offset.real * offset.real
                xy += saliency[n] * offset.real * offset.imag
                yy += saliency[n] * offset.imag * offset.imag
        if mass == 0:
            break
        mean *= 1 / mass
        fitted = Gaussian(
            fitted.centre + mean,
            xx / mass - mean.real * mean.real + least,
            xy / mass - mean.real * mean.imag,
            yy / mass - mean.imag * mean.imag + least,
        )
    return fitted


def widened(gaussian: Gaussian, deviation: float) -> Gaussian:
    return gaussian._replace(xx=gaussian.xx + deviation**2, yy=gaussian.yy + deviation**2)


def outline(gaussian: Gaussian, h: float) -> Ellipse:
    """The contour line h, as it is drawn."""
    centre, xx, xy, yy = gaussian
    mean, half_gap = (xx + yy) / 2, math.hypot((xx - yy) / 2, xy)
    major, minor = math.sqrt(h * (mean + half_gap)), math.sqrt(h * max(mean - half_gap, 0))
    return Ellipse(centre.real, centre.imag, major, minor, math.atan2(2 * xy, xx - yy) / 2)
