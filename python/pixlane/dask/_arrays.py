"""Checks a Dask array, and puts its axes and chunks into the form that the rest relies on."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import dask.array as da
import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import _core
from .._errors import InvalidArgumentError


def stand_in(shape: Sequence[int], dtype: DTypeLike) -> NDArray[Any]:
    """An array of any size that takes no memory."""
    return np.broadcast_to(np.zeros((), dtype), tuple(shape))


def checked(array: object, role: str) -> da.Array:
    """`array` with no empty chunks, or an error that says why it cannot be used."""
    if not isinstance(array, da.Array):
        raise TypeError(f"{role} must be a Dask array, not {type(array).__name__}")
    if not isinstance(array._meta, np.ndarray) or np.ma.isMaskedArray(array._meta):
        raise TypeError(f"{role} must have NumPy chunks, not {type(array._meta).__name__}")
    if math.isnan(array.size):
        raise InvalidArgumentError(f"{role} has an unknown shape; call its compute_chunk_sizes()")
    chunks = tuple(tuple(filter(None, sizes)) or (0,) for sizes in array.chunks)
    return rechunked(array, chunks)


def check_device_name(device: object) -> None:
    """Whether the workers have such a device is for them to find out."""
    if not isinstance(device, str):
        raise TypeError(f'device must be text such as "cuda:0", not {type(device).__name__}')
    _core.check_device_name(device)


def rechunked(array: da.Array, chunks: object) -> da.Array:
    """Each new chunk comes straight from the old ones that it overlaps, with no barrier."""
    result: da.Array = array.rechunk(chunks, method="tasks")
    return result


class Axes:
    """Moves an array's axes to (..., H, W, C), and back."""

    def __init__(self, array: da.Array, letters: str | None) -> None:
        height, width, channel = _core.image_axes(stand_in(array.shape, array.dtype), letters)
        self._lacks_channels = channel < 0
        self._ends_in_color = channel > width and array.shape[channel] > 1
        image = [height, width, array.ndim if self._lacks_channels else channel]
        self._order = [axis for axis in range(array.ndim) if axis not in image] + image
        #: What pixlane calls the moved axes.
        self.letters = "N" * (len(self._order) - 3) + "HWC"

    def to_hwc(self, array: da.Array) -> da.Array:
        return _transposed(array[..., None] if self._lacks_channels else array, self._order)

    def from_hwc(self, array: da.Array) -> da.Array:
        """As in a pipeline's own result, C follows W where it is new, and gray has none there."""
        order = self._order
        if array.shape[-1] == 1 and (self._lacks_channels or self._ends_in_color):
            array, order = array[..., 0], order[:-1]
        places = (
            [*order[:-1], max(order[-3:-1]) + 0.5]
            if self._lacks_channels and order is self._order
            else order
        )
        return _transposed(array, sorted(range(array.ndim), key=places.__getitem__))


def _transposed(array: da.Array, order: list[int]) -> da.Array:
    return array if order == sorted(order) else array.transpose(order)
