"""Eight floats that numba treats as one number, so that eight models run in one instruction.

Code written for one model then fits eight, and a model's result does not depend on the data of
its neighbours or on the processor's vector width. LLVM maps the type onto whatever
registers there are. An array of lanes is a C-ordered float array whose last axis has length WIDTH.
"""

import operator
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, models, overload, register_model

from phytospec.arrays import Floats
from phytospec.pls.compiled import WIDTH

VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
SHARED_FILES = ("__init__.py", "lanes.py", "products.py", "engine.py", "gram.py")
SOURCE_CHECKSUM = zlib.crc32(
    b"".join(Path(__file__).with_name(name).read_bytes() for name in SHARED_FILES)
)


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, and cache on disk if numba finds a folder that it can write to.

    Numba notices changes only in a function's own file, so the cache is also named after the
    files that compiled code may call into.
    """
    function.__qualname__ += f"_{SOURCE_CHECKSUM:08x}"
    dispatcher = njit(function, nogil=True, **OPTIONS)
    with suppress(RuntimeError):  # nowhere to write, as in a read-only container
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def inner_loop[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile into its compiled callers. It may make no array, so views need no reference count."""
    inlined: dict[str, Any] = {"_nrt": False, "forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, njit(function, **OPTIONS, **inlined))


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(LanesType)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: LanesType) -> None:
        super().__init__(manager, numba_type, VECTOR)


LANES = LanesType()
LOADABLE = (types.float64[::1], types.float64[:, ::1])
_instruction: Any = intrinsic  # callers leave out the first argument, which its annotations deny


def _vector(builder: Any, value: Any) -> Any:
    if value.type == VECTOR:
        return value
    single = builder.insert_element(VECTOR(None), value, ir.IntType(32)(0))
    return _shuffle(builder, single, [0] * WIDTH)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), WIDTH)(order))


def _entry(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [index])


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    first = index if array_type.ndim == 1 else builder.mul(index, index.type(WIDTH))
    return builder.bitcast(_entry(context, builder, array_type, array, first), VECTOR.as_pointer())


@_instruction
def load(_: Any, array: Any, index: Any) -> Any:
    """`array[index]` of an (n, WIDTH) array, or `array[index : index + WIDTH]` of a plain row."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=8)

    return (LANES(array, types.intp), generate) if array in LOADABLE else None


@_instruction
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Put `value` where `load` would read."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=8)

    return (types.void(array, types.intp, LANES), generate) if array in LOADABLE else None


@_instruction
def repeat(_: Any, array: Any, index: Any, group: Any) -> Any:
    """A group of entries from `array.flat[index]` on, over and over across the lanes.

    It is as long as the tuple `group`, whose length is known when compiling.
    """

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        pointer = ir.VectorType(ir.DoubleType(), len(group)).as_pointer()
        entries = builder.bitcast(_entry(context, builder, array, *arguments[:2]), pointer)
        order = [lane % len(group) for lane in range(WIDTH)]
        return _shuffle(builder, builder.load(entries, align=8), order)

    return (LANES(array, types.intp, group), generate) if array.layout == "C" else None


@_instruction
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching `array.flat[index]` into cache. An index out of bounds is harmless."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        entry = _entry(context, builder, array, *arguments)
        address = builder.bitcast(entry, ir.IntType(8).as_pointer())
        flag = ir.IntType(32)
        signature = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        builder.call(function, [address, flag(0), flag(2), flag(1)])  # to read, soon, as data

    return types.void(array, types.intp), generate


@_instruction
def spread(_: Any, value: Any) -> Any:
    """One float in every lane."""
    return LANES(types.float64), lambda _, builder, __, arguments: _vector(builder, arguments[0])


def _reordering(order: list[int]) -> Any:
    @_instruction
    def function(_: Any, value: Any) -> Any:
        return LANES(LANES), lambda _, builder, __, values: _shuffle(builder, values[0], order)

    return function


doubled = _reordering([0, 0, 1, 1, 2, 2, 3, 3])
evens = _reordering([0, 2, 4, 6] * 2)
odds = _reordering([1, 3, 5, 7] * 2)


def _lanewise(build: Callable[[Any, Any, Any], Any]) -> Any:
    """A function of two arguments, each lanes or a number, from the LLVM code for it."""

    @_instruction
    def function(_: Any, left: Any, right: Any) -> Any:
        def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
            return build(builder, *(_vector(builder, argument) for argument in arguments))

        return LANES(
            *(LANES if side == LANES else types.float64 for side in (left, right))
        ), generate

    return function


def _define(instruction: str, *operators: Any) -> None:
    # "contract" lets a product and a sum fuse; nothing is ever reordered.
    function = _lanewise(
        lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"])
    )

    def implement(left, right):  # type: ignore[no-untyped-def]  # numba compares the signatures
        return (lambda left, right: function(left, right)) if LANES in (left, right) else None

    for python_operator in operators:
        overload(python_operator)(implement)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)
_define("fdiv", operator.truediv, operator.itruediv)

# 1.0 where the first is the greater, else 0.0: lanes cannot branch, so they multiply by this.
above = _lanewise(lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(">", a, b), VECTOR))
smaller = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
larger = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


@compiled
def empty_lanes(count: int, length: int) -> Floats:
    """A (count, length, WIDTH) array in which no entry straddles two cache lines."""
    size = count * length * WIDTH
    memory = np.empty(size + WIDTH)
    start = -(np.int64(memory.ctypes.data) // 8) % WIDTH
    return memory[start : start + size].reshape(count, length, WIDTH)


@inner_loop
def dot(a: Floats, b: Floats, length: int) -> Any:
    """The sum of a * b over the first `length` entries, in four parts that run at once."""
    s0 = s1 = s2 = s3 = spread(0.0)
    for i in range(0, length - 3, 4):
        s0 += load(a, i) * load(b, i)
        s1 += load(a, i + 1) * load(b, i + 1)
        s2 += load(a, i + 2) * load(b, i + 2)
        s3 += load(a, i + 3) * load(b, i + 3)
    for i in range(length - length % 4, length):
        s0 += load(a, i) * load(b, i)
    return (s0 + s1) + (s2 + s3)


@inner_loop
def subtract(target: Floats, factor: Any, vector: Floats, length: int) -> None:
    """target -= factor * vector, over the first `length` entries."""
    for i in range(length):
        store(target, i, load(target, i) - factor * load(vector, i))


@compiled
def to_lanes(rows: Floats, first: int) -> Floats:
    """Eight rows from `first` on; past the end, the last one again."""
    lanes, last = empty_lanes(1, rows.shape[1])[0], len(rows) - 1
    for i in range(rows.shape[1]):
        for lane in range(WIDTH):
            lanes[i, lane] = rows[np.uintp(min(first + lane, last)), i]
    return lanes
