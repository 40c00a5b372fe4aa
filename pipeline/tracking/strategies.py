"""The strategy that the settings name."""

from functools import cache
from pkgutil import resolve_name

from foveate.config.settings import Settings
from foveate.pipeline.strategy import Strategy

# By name, so that the default strategy does not load OpenCV for the other one.
STRATEGIES = {
    "fitted": "foveate.pipeline.fitted.strategy:FittedStrategy",
    "paper": "foveate.pipeline.paper.strategy:PaperStrategy",
}
_load = cache(resolve_name)


def strategy_for(settings: Settings) -> Strategy:
    return _load(STRATEGIES[settings.strategy])(settings)
