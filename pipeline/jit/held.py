"""Handing a large model to kernels cheaply.

Numba takes a named tuple apart on every call, array by array, while it holds the GIL. A held one
is taken apart once, and kernels and Python alike read it as `held.value`.
"""

from typing import Any, Generic, TypeVar

from numba.core.types.containers import StructRef
from numba.experimental import structref

from foveate.pipeline.jit.compiler import kernel

Value = TypeVar("Value")


@structref.register
class _HeldType(StructRef):
    pass


class Held(structref.StructRefProxy, Generic[Value]):
    value: Value


structref.define_proxy(Held, _HeldType, ["value"])


@kernel
def _hold(value: Any) -> Held[Any]:
    return Held(value)


def hold(value: Value) -> Held[Value]:
    held = _hold(value)
    held.value = value
    return held
