"""Devices, threads and the memory pool."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _core
from ._errors import InvalidArgumentError, OutOfMemoryError
from ._parameters import SAMPLE_TYPES

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

MOST_THREADS = 1024
MOST_BYTES = 2**62


def checked_count(name: str, value: int, lowest: int, highest: int) -> int:
    """Raises TypeError unless `value` is an integer, and ValueError if it is out of range."""
    try:
        count = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if not lowest <= count <= highest:
        raise InvalidArgumentError(f"{name} must be {lowest} to {highest}, not {count}")
    return count


class Device(NamedTuple):
    id: str  # What device= takes.
    available: bool
    name: str
    detail: str  # What it offers, or why it is missing.
    is_gpu: bool
    memory_bytes: int


class PoolUsage(NamedTuple):
    limit: int
    bytes_held: int  # In use, or waiting to be used again.
    bytes_in_use: int


def devices() -> list[Device]:
    """Every device, and an unavailable entry for each back end that has none. Loads the drivers."""
    return [Device(*row) for row in _core.devices()]


def set_threads(threads: int) -> None:
    """Limits the CPU threads of a call from now on. 0 is what affinity and cgroups allow."""
    _core.set_threads(checked_count("threads", threads, 0, MOST_THREADS))


def get_threads() -> int:
    """The most CPU threads that a call uses, unless its pipeline says otherwise."""
    return _core.get_threads()


def empty(shape: int | Sequence[int], dtype: DTypeLike = "uint8") -> NDArray[Any]:
    """An uninitialised NumPy array that a CUDA GPU reaches without staging.

    Its memory returns to a pool when it is dropped. Beyond the pool's limit it is ordinary memory.
    """
    by_short_name = {short: name for name, short in SAMPLE_TYPES.items()}
    element = np.dtype(by_short_name.get(dtype, dtype) if isinstance(dtype, str) else dtype)
    if element.kind not in "biufc":
        raise TypeError(f"dtype must be numeric, not {element}")
    sides = shape if isinstance(shape, (Sequence, np.ndarray)) else [shape]
    sides = [checked_count("each side", side, 0, MOST_BYTES) for side in sides]
    size = math.prod(sides) * element.itemsize
    if size > MOST_BYTES:
        raise OutOfMemoryError(f"cannot allocate {size} bytes of host memory")
    return _core.pooled_bytes(size).view(element).reshape(sides)


def pool_usage() -> PoolUsage:
    """How much of the pool behind empty() and large results is taken."""
    return PoolUsage(*_core.pool_usage())


def set_pool_limit(size: int) -> None:
    """Caps the pool, in bytes. The default is a quarter of the machine's memory, up to 2 GiB."""
    _core.set_pool_limit(checked_count("the limit", size, 0, MOST_BYTES))
