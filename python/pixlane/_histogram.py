"""Counting samples."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

import numpy as np

from . import _core, _gpu
from ._arrays import like, on_host
from ._errors import InvalidArgumentError
from ._machine import checked_count

_MOST_BINS = 1 << 24


class Histogram(NamedTuple):
    """The arrays are int64 and of the image's kind. The last three have one count a channel."""

    counts: Any
    range: tuple[float, float]
    under: Any
    over: Any
    nan: Any


def full_histogram(
    image: Any,
    bins: int | None = None,
    range: tuple[float, float] | None = None,
    *,
    mask: Any = None,
    axes: str | None = None,
    device: str = "auto",
) -> Histogram:
    """As histogram, with the range that was used and the counts of what fell outside it."""
    bins = 0 if bins is None else checked_count("histogram: bins", bins, 1, _MOST_BINS)
    range = None if range is None else _checked_range(range)
    if not isinstance(device, str):
        raise TypeError(f"histogram: device must be text, not {type(device).__name__}")
    if _is_masked(image):
        raise TypeError("histogram: pass a masked array's .data, and the pixels to count as mask=")
    if mask is not None and not _gpu.holds(mask):
        mask = on_host(mask)
        mask = mask.view(np.uint8) if mask.dtype == bool else mask
    if _gpu.holds(image):
        library = _gpu.library_of(image)
        with library.on_its_device():
            if _gpu.holds(mask):
                mask = library.export(_gpu.library_of(mask).as_mask(mask))
            capsule = library.export(library.contiguous(image))
            library.wait()
            table, used = _core.histogram(capsule, bins, range, mask, axes, device)
            parts = [library.upload(part) for part in _split(table)]
    elif _gpu.holds(mask):
        raise TypeError("histogram: the mask is on a GPU, but the image is not")
    else:
        table, used = _core.histogram(on_host(image), bins, range, mask, axes, device)
        parts = [like(image, part) for part in _split(table)]
    return Histogram(parts[0], used, *parts[1].T)


def _checked_range(limits: Any) -> tuple[float, float]:
    try:
        low, high = map(float, limits)
    except (TypeError, ValueError):
        raise InvalidArgumentError(f"histogram: range must be (low, high), not {limits}") from None
    return low, high


def _is_masked(image: object) -> bool:
    """Importing numpy.ma is slow, and whoever has such an array has done it."""
    masked = sys.modules.get("numpy.ma")
    return masked is not None and isinstance(image, masked.MaskedArray) and masked.is_masked(image)


def _split(table: np.ndarray[Any, Any]) -> list[np.ndarray[Any, Any]]:
    """Into the bins and the three counts that follow them."""
    return [np.ascontiguousarray(table[:, :-3]), table[:, -3:]]


def histogram(
    image: Any,
    bins: int | None = None,
    range: tuple[float, float] | None = None,
    *,
    mask: Any = None,
    axes: str | None = None,
    device: str = "auto",
) -> Any:
    """Counts each channel into equal bins, and returns int64 counts of shape (channels, bins).

    Args:
        image: An array of uint8, uint16, int16 or float32. The images of a stack are summed.
        bins: By default one a value for integers, and 256 for float32.
        range: From low up to, but not including, high. By default every value of an integer type,
            and (0, 1) for float32.
        mask: An HW array of bool or uint8. Only pixels where it is not 0 are counted.
        axes: Names the axes, as in "NCHW"; by default HW, HWC or NHWC.
        device: auto, cpu, cuda[:N], opencl[:N] or reference.
    """
    return full_histogram(image, bins, range, mask=mask, axes=axes, device=device).counts
