"""Short vectors of float32 for kernels: 8 or 16 lanes that `+ - * /` act on at once.

Numba's own vectoriser leaves loops over eight channels, and all that gather, scalar. These values
are LLVM's generic vectors, so they become AVX-512, AVX2 or NEON, whichever the processor has.
Arrays must be C-contiguous, and an index counts elements from an array's start whatever its shape.
All of these work inside kernels only, and obey `NUMBA_BOUNDSCHECK`.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.types.containers import UniTuple
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_FAST = ("fast",)


class Vector(types.Type):
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(name=f"Lanes{count}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Vector) -> None:
        super().__init__(manager, lanes, ir.VectorType(_FLOAT, lanes.count))


def _pick(builder: Any, first: Any, second: Any, lanes: range | list[int]) -> Any:
    order = ir.Constant(ir.VectorType(_INT, len(lanes)), list(lanes))
    return builder.shuffle_vector(first, second, order)


def _spread(context: Any, builder: Any, value: Any, kind: Any, count: int) -> Any:
    """A number in every lane; lanes stay as they are."""
    if isinstance(kind, Vector):
        return value
    empty = ir.Constant(ir.VectorType(_FLOAT, count), ir.Undefined)
    one = builder.insert_element(empty, context.cast(builder, value, kind, types.float32), _INT(0))
    return _pick(builder, one, empty, [0] * count)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: int) -> Any:
    """A pointer to `count` elements of an array."""
    if kind.layout != "C":
        raise TypeError("lanes need C-contiguous arrays")
    held = context.make_array(kind)(context, builder, array)
    index = builder.sext(index, held.nitems.type)
    if numba.config.BOUNDSCHECK:
        for reached in (index, builder.add(index, index.type(count - 1))):
            cgutils.do_boundscheck(context, builder, reached, held.nitems)
    vector = ir.VectorType(context.get_data_type(kind.dtype), count)
    return builder.bitcast(builder.gep(held.data, [index]), vector.as_pointer()), vector


def _read(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: int) -> Any:
    pointer, vector = _address(context, builder, kind, array, index, count)
    return builder.load(pointer, align=1, typ=vector)


def _as_floats(builder: Any, values: Any, dtype: Any) -> Any:
    if dtype == types.float32:
        return values
    convert = builder.sitofp if dtype.signed else builder.uitofp
    return convert(values, ir.VectorType(_FLOAT, values.type.count))


def _binary(functions: tuple[Any, ...], emit: Callable[[Any, Any, Any], Any]) -> None:
    """Teach Numba an operation on two sets of lanes, or on lanes and a number."""

    def result(left: Any, right: Any) -> Vector | None:
        return next((kind for kind in (left, right) if isinstance(kind, Vector)), None)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = (
            _spread(context, builder, value, kind, signature.return_type.count)
            for value, kind in zip(values, signature.args, strict=True)
        )
        return emit(builder, left, right)

    for function in functions:
        type_callable(function)(lambda _: result)
        for kinds in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
            lower_builtin(function, *kinds)(lower)


def larger(left: Any, right: Any) -> Any:
    """The larger of each pair of lanes."""


def smaller(left: Any, right: Any) -> Any:
    """The smaller of each pair of lanes."""


_binary((operator.add, operator.iadd), lambda b, x, y: b.fadd(x, y, flags=_FAST))
_binary((operator.sub,), lambda b, x, y: b.fsub(x, y, flags=_FAST))
_binary((operator.mul,), lambda b, x, y: b.fmul(x, y, flags=_FAST))
_binary((operator.truediv,), lambda b, x, y: b.fdiv(x, y))
_binary((larger,), lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
_binary((smaller,), lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))


def _makers(count: int) -> tuple[Any, Any]:
    @intrinsic
    def load(_: Any, array: Any, index: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return _as_floats(
                builder, _read(context, builder, array, values[0], values[1], count), array.dtype
            )

        return Vector(count)(array, types.intp), emit

    @intrinsic
    def zeros(_: Any) -> Any:
        return Vector(count)(), lambda *_: ir.Constant(ir.VectorType(_FLOAT, count), None)

    return load, zeros


load8, zeros8 = _makers(8)
load16, zeros16 = _makers(16)


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer, _ = _address(context, builder, array, values[0], values[1], lanes.count)
        builder.store(values[2], pointer, align=1)

    return types.void(array, types.intp, lanes), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for an element to be brought into the cache. It reads nothing, so any index will do."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        place = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [place.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [place, _INT(0), _INT(3), _INT(1)])

    return types.void(array, types.intp), emit


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rest = values[0]
        while (half := rest.type.count // 2) > 0:
            low, high = (_pick(builder, rest, rest, range(at, at + half)) for at in (0, half))
            rest = builder.fadd(low, high, flags=_FAST)
        return builder.extract_element(rest, _INT(0))

    return types.float32(lanes), emit


@intrinsic
def root(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(values[0].type, [values[0].type])
        name = f"llvm.sqrt.v{lanes.count}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

    return lanes(lanes), emit


@intrinsic
def whole(_: Any, lanes: Any) -> Any:
    """Each lane without its fraction."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        integers = builder.fptosi(values[0], ir.VectorType(_INT, lanes.count))
        return builder.sitofp(integers, values[0].type)

    return lanes(lanes), emit


def _unzipper(ways: int) -> Any:
    @intrinsic
    def unzip(_: Any, array: Any, index: Any) -> Any:
        """Read 16 interleaved pairs or triples, as one set of lanes for each member."""

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            mixed = _read(context, builder, array, values[0], values[1], 16 * ways)
            members = [_pick(builder, mixed, mixed, range(n, 16 * ways, ways)) for n in range(ways)]
            floats = [_as_floats(builder, member, array.dtype) for member in members]
            return context.make_tuple(builder, signature.return_type, floats)

        return UniTuple(Vector(16), ways)(array, types.intp), emit

    return unzip


load_pairs, load_triples = _unzipper(2), _unzipper(3)


@intrinsic
def gather_pairs(_: Any, array: Any, offset: Any, indices: Any) -> Any:
    """The float32 elements at offset + indices, and the ones that follow them."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        count, both = indices.count, ir.DoubleType()
        places = builder.fptosi(values[2], ir.VectorType(_INT, count))
        pairs = ir.Constant(ir.VectorType(both, count), ir.Undefined)
        for lane in range(count):
            place = builder.sext(builder.extract_element(places, _INT(lane)), values[1].type)
            pair = _read(context, builder, array, values[0], builder.add(values[1], place), 2)
            pairs = builder.insert_element(pairs, builder.bitcast(pair, both), _INT(lane))
        mixed = builder.bitcast(pairs, ir.VectorType(_FLOAT, 2 * count))
        members = [_pick(builder, mixed, mixed, range(n, 2 * count, 2)) for n in (0, 1)]
        return context.make_tuple(builder, signature.return_type, members)

    return UniTuple(indices, 2)(array, types.intp, indices), emit
