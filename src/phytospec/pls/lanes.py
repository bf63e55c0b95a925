"""Eight floats that numba treats as one number, so that eight models run in one instruction.

Code written for one model then fits eight, with nothing summed across them: a model's result does
not depend on its neighbours or on the processor's vector width. LLVM maps the type onto whatever
registers there are. An array of lanes is a C-ordered float array whose last axis has length WIDTH.
"""

import operator
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Function = TypeVar("Function", bound=Callable[..., Any])

WIDTH = 8
VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
SOURCE_CHECKSUM = zlib.crc32(
    b"".join(Path(__file__).with_name(name).read_bytes() for name in ("lanes.py", "engine.py"))
)


def compiled(function: Function) -> Function:
    """Compile on first use, and cache on disk.

    Numba notices changes only in a function's own file, so the cache is also named after the two
    files that compiled code may call into.
    """
    function.__qualname__ += f"_{SOURCE_CHECKSUM:08x}"
    return cast(Function, njit(function, cache=True, nogil=True, error_model="numpy"))


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(LanesType)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: LanesType) -> None:
        super().__init__(manager, numba_type, VECTOR)


LANES = LanesType()
_instruction: Any = intrinsic  # callers leave out the first argument, which its annotations deny


def _vector(builder: Any, value: Any) -> Any:
    if value.type == VECTOR:
        return value
    single = builder.insert_element(VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.gep(builder.bitcast(data, VECTOR.as_pointer()), [index])


@_instruction
def load(_: Any, array: Any, index: Any) -> Any:
    """`array[index]` of an (n, WIDTH) array."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=8)

    return (LANES(array, types.intp), generate) if array == types.float64[:, ::1] else None


@_instruction
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """`array[index] = value` of an (n, WIDTH) array."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=8)

    return (
        (types.void(array, types.intp, LANES), generate) if array == types.float64[:, ::1] else None
    )


@_instruction
def spread(_: Any, value: Any) -> Any:
    """One float in every lane."""
    return LANES(types.float64), lambda _, builder, __, arguments: _vector(builder, arguments[0])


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


@compiled
def empty_lanes(count: int, length: int) -> Floats:
    """A (count, length, WIDTH) array in which no entry straddles two cache lines."""
    size = count * length * WIDTH
    memory = np.empty(size + WIDTH)
    start = -(np.int64(memory.ctypes.data) // 8) % WIDTH
    return memory[start : start + size].reshape(count, length, WIDTH)


@compiled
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


@compiled
def subtract(target: Floats, factor: Any, vector: Floats, length: int) -> None:
    """target -= factor * vector, over the first `length` entries."""
    for i in range(length):
        store(target, i, load(target, i) - factor * load(vector, i))


@compiled
def multiply(matrix: Floats, vector: Floats, out: Floats) -> None:
    """out = matrix @ vector, for a plain matrix. Six sums at a time fit AVX2's registers."""
    last = len(matrix) - 1
    for i in range(0, last + 1, 6):
        i1, i2, i3 = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        i4, i5 = min(i + 4, last), min(i + 5, last)
        s0 = s1 = s2 = s3 = s4 = s5 = spread(0.0)
        for j in range(matrix.shape[1]):
            v = load(vector, j)
            s0, s1, s2 = s0 + matrix[i, j] * v, s1 + matrix[i1, j] * v, s2 + matrix[i2, j] * v
            s3, s4, s5 = s3 + matrix[i3, j] * v, s4 + matrix[i4, j] * v, s5 + matrix[i5, j] * v
        for row, total in (i, s0), (i1, s1), (i2, s2), (i3, s3), (i4, s4), (i5, s5):
            store(out, row, total)


@compiled
def multiply_transposed(matrix: Floats, vector: Floats, out: Floats) -> None:
    """out = matrix.T @ vector, reading the matrix along its rows, six at a time."""
    n, m = matrix.shape
    for j in range(m):
        store(out, j, spread(0.0))
    for i in range(0, n - 5, 6):
        v0, v1, v2 = load(vector, i), load(vector, i + 1), load(vector, i + 2)
        v3, v4, v5 = load(vector, i + 3), load(vector, i + 4), load(vector, i + 5)
        r0, r1, r2 = matrix[i], matrix[i + 1], matrix[i + 2]
        r3, r4, r5 = matrix[i + 3], matrix[i + 4], matrix[i + 5]
        for j in range(m):
            total = load(out, j) + r0[j] * v0 + r1[j] * v1 + r2[j] * v2
            store(out, j, total + r3[j] * v3 + r4[j] * v4 + r5[j] * v5)
    for i in range(n - n % 6, n):
        for j in range(m):
            store(out, j, load(out, j) + matrix[i, j] * load(vector, i))
