"""What surrounds every benchmark's `main`."""

import sys
from collections.abc import Callable

from foveate.config.errors import FoveateError


def run_benchmark(main: Callable[[], None]) -> None:
    """Missing data, a missing peer or a bad file ends it with one line."""
    try:
        main()
    except FoveateError as error:
        sys.exit(f"benchmarks: {error}")
