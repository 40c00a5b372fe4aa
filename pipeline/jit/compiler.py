"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite.binding import Linkage
from numba.core import codegen, compiler
from numba.core.compiler_lock import global_compiler_lock

from foveate.pipeline.jit.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

intp = cast(Callable[[Any], int], np.intp)
"""Wraps an integer argument, so that a kernel is not compiled anew for each literal or width."""


class _SelfContained(codegen.JITCodeLibrary):
    """Machine code that calls its own copies of other kernels.

    Each caller optimises its callees again, so the copies round differently. Left to itself, Numba
    runs whichever copy was loaded first, and a first start gives other results than a later one.
    """

    def _finalize_specific(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # Callers get the functions as they were.
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        super()._finalize_specific()


class _Compiler(compiler.Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _SelfContained(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


def _compile(function: Function, **options: bool) -> Function:
    # Serial: `parallel=True` aborts when called from several threads.
    dispatcher = numba.njit(
        fastmath=True,
        error_model="numpy",
        no_cfunc_wrapper=True,
        pipeline_class=_Compiler,
        **options,
    )(function)
    cache = dispatcher._cache = KernelCache(function)
    load_or_compile = dispatcher.compile

    def in_turn(signature: Any) -> Any:
        with global_compiler_lock, cache.turn(signature):
            return load_or_compile(signature)

    dispatcher.compile = in_turn
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """Compile a function on its first call. It releases the GIL."""
    return _compile(function, nogil=True)


def loop(function: Function) -> Function:
    """Compile a kernel that neither makes nor returns arrays, and so counts no references.

    It keeps the GIL: handing that to another thread takes longer than a short loop does.
    """
    return _compile(function, _nrt=False)
