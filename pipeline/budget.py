"""How much work one frame may do."""

from typing import NamedTuple


class WorkBudget(NamedTuple):
    """The pipeline reads no clock: whoever does, lowers these, in this order.

    Attributes:
        search: the share, from 0 to 1, of the usual quota for finding newcomers.
        annealing: the share, from 0 to 1, of the usual annealing steps.
        fine: whether eyes and mouth get their own fine windows.
        faces: how many faces are analysed; they take turns and the others are predicted. One that
            moves too fast for that is analysed all the same.
    """

    search: float = 1.0
    annealing: float = 1.0
    fine: bool = True
    faces: int | None = None


FULL = WorkBudget()
