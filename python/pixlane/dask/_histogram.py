"""pixlane.dask.histogram."""

from __future__ import annotations

import functools

import dask.array as da
import numpy as np
from numpy.typing import ArrayLike

from .._errors import InvalidArgumentError
from .._histogram import full_histogram
from ._arrays import Axes, check_device_name, checked, rechunked, stand_in
from ._worker import count_block


def histogram(
    array: da.Array,
    bins: int | None = None,
    range: tuple[float, float] | None = None,
    *,
    mask: da.Array | ArrayLike | None = None,
    axes: str | None = None,
    device: str = "auto",
) -> da.Array:
    """As pixlane.histogram, lazily: int64 counts of shape (channels, bins).

    The array may be chunked in any way. `mask` is a Dask or NumPy array, and `device` is the
    workers'.
    """
    check_device_name(device)
    array = checked(array, "the image")
    order = Axes(array, axes)
    source = order.to_hwc(array)
    *_, height, width, channels = source.shape
    # One pixel, or none, meets the same checks and defaults as the whole.
    pixel = stand_in((min(height, 1), min(width, 1), channels), source.dtype)
    sample = full_histogram(pixel, bins, range, device="cpu")
    count = sample.counts.shape[1]

    *summed, channel = indices = [f"axis{axis}" for axis, _ in enumerate(source.shape)]
    operands: list[object] = [source, indices]
    if mask is not None:
        operands += [_mask_for(source, mask), summed[-2:]]
    partial_counts = da.blockwise(
        functools.partial(
            count_block, bins=count, limits=sample.range, axes=order.letters, device=device
        ),
        [*summed, channel, "bin"],
        *operands,
        new_axes={"bin": count},
        adjust_chunks=dict.fromkeys(summed, 1),
        token="pixlane-histogram",
        meta=np.empty((0,) * (source.ndim + 1), np.int64),
    )
    return rechunked(partial_counts.sum(axis=tuple(map(indices.index, summed))), -1)


def _mask_for(source: da.Array, mask: da.Array | ArrayLike) -> da.Array:
    mask = mask if isinstance(mask, da.Array) else np.asarray(mask)
    if mask.dtype not in (np.bool_, np.uint8):
        raise TypeError(f"histogram: the mask must be bool or uint8, not {mask.dtype}")
    if mask.shape != source.shape[-3:-1]:
        raise InvalidArgumentError(
            f"histogram: the mask must have shape {source.shape[-3:-1]}, not {mask.shape}"
        )
    chunks = source.chunks[-3:-1]
    if not isinstance(mask, da.Array):
        mask = da.from_array(mask, chunks)
    return rechunked(checked(mask, "the mask"), chunks)
