"""Histograms, and the contrast operations that are built on them."""

import math
import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import pixlane
from pixlane import InvalidArgumentError

from ._calls import (
    MAX_CHANNELS,
    Array,
    as_image,
    as_matrix,
    as_pair,
    channel_count,
    finish,
    not_covered,
    prepare,
    type_name,
)

_DEFAULT_TILES = (8, 8)


class _Axis(NamedTuple):
    """One dimension of a histogram."""

    image: Array
    channel: int
    bins: int
    low: float
    high: float

    def samples(self) -> Array:
        return self.image if self.image.ndim == 2 else self.image[:, :, self.channel]


def _axes(
    images: Sequence[Array],
    channels: Sequence[int] | None,
    sizes: Sequence[int],
    ranges: Sequence[float] | None,
) -> list[_Axis]:
    planes = [
        (image, channel)
        for image in map(as_image, images)
        for channel in range(channel_count(image))
    ]
    if channels is None or len(channels) == 0:
        channels = range(len(planes))
    if ranges is None or len(ranges) == 0:
        if any(type_name(image.dtype) != "uint8" for image, _ in planes):
            raise InvalidArgumentError("calcHist: only uint8 images may go without ranges")
        ranges = [0, 256] * len(sizes)
    if not 0 < len(sizes) == len(channels) == len(ranges) / 2:
        raise InvalidArgumentError(
            f"calcHist: each of the {len(channels)} channels needs one histSize and two ranges, "
            f"but there are {len(sizes)} and {len(ranges)}"
        )
    axes = []
    for channel, bins, low, high in zip(channels, sizes, ranges[::2], ranges[1::2], strict=True):
        if not 0 <= channel < len(planes):
            raise InvalidArgumentError(f"calcHist: no channel {channel} among {len(planes)}")
        if not (bins > 0 and -math.inf < low < high < math.inf):
            raise InvalidArgumentError(f"calcHist: cannot make {bins} bins from {low} to {high}")
        axes.append(_Axis(*planes[channel], operator.index(bins), low, high))
    return axes


def _counts(axis: _Axis, mask: Array) -> Array:
    image, channel = axis.image, axis.channel
    if channel_count(image) > MAX_CHANNELS:
        image, channel = axis.samples(), 0
    counts = pixlane.histogram(image, axis.bins, (axis.low, axis.high), mask=mask)[channel]
    return counts if isinstance(counts, np.ndarray) else np.array(counts.tolist())


def _bin_numbers(axis: _Axis, samples: Array) -> Array:
    """Each sample's bin by the library's rule, or `axis.bins` outside the range."""
    values = np.arange(256.0) if samples.dtype == np.uint8 else samples.astype(np.float64)
    low, high = float(np.float32(axis.low)), float(np.float32(axis.high))
    scale = axis.bins / (high - low)
    inside = np.clip(np.floor(values * scale - scale * low), 0, axis.bins - 1)
    numbers = np.where((values >= low) & (values < high), inside, axis.bins).astype(np.intp)
    return numbers[samples] if samples.dtype == np.uint8 else numbers


def _joint_counts(axes: list[_Axis], mask: Array) -> Array:
    """The library counts each channel by itself, so NumPy combines them."""
    arrays = [axis.image for axis in axes] + ([] if mask is None else [mask])
    if not all(isinstance(array, np.ndarray) for array in arrays):
        raise not_covered("joint histograms of GPU arrays", "pass NumPy arrays")
    if len({array.shape[:2] for array in arrays}) != 1:
        raise InvalidArgumentError("calcHist: the images and the mask must have one size")
    if mask is not None and (mask.ndim != 2 or mask.dtype != np.uint8):
        raise InvalidArgumentError("calcHist: the mask must be one channel of uint8")
    samples = [axis.samples() for axis in axes]
    weights = None
    if [each.dtype for each in samples] == [np.uint8] * 2 and samples[0].size > 1 << 16:
        # Two bytes make one uint16, which the library counts. That leaves 256 x 256 to put in bins.
        pairs = samples[0].astype(np.uint16) << 8 | samples[1]
        weights = pixlane.histogram(pairs, mask=mask)[0]
        samples = list(np.indices((256, 256), np.uint8))
    elif mask is not None:
        samples = [each[mask != 0] for each in samples]
    cells = _bin_numbers(axes[0], samples[0])
    for axis, values in zip(axes[1:], samples[1:], strict=True):
        cells *= axis.bins + 1
        cells += _bin_numbers(axis, values)
    shape = [axis.bins + 1 for axis in axes]
    counts = np.bincount(cells.ravel(), weights, math.prod(shape)).reshape(shape)
    return counts[(slice(-1),) * len(axes)]


def calcHist(
    images: Sequence[Array],
    channels: Sequence[int] | None,
    mask: Array,
    histSize: Sequence[int],
    ranges: Sequence[float] | None,
    hist: Array = None,
    accumulate: bool = False,
) -> Array:
    """A float32 NumPy histogram with an axis for each of `channels`, numbered through `images`."""
    if hasattr(images, "ndim"):
        raise not_covered("a bare array as calcHist's images", "pass a list, as in [image]")
    axes = _axes(images, channels, histSize, ranges)
    mask = None if mask is None or 0 in as_matrix(mask).shape else as_matrix(mask)
    counts = _counts(axes[0], mask) if len(axes) == 1 else _joint_counts(axes, mask)
    fits = isinstance(hist, np.ndarray) and hist.squeeze().shape == counts.squeeze().shape
    if not fits or hist.dtype != np.float32:
        return counts.astype(np.float32, order="C")
    hist[...] = counts.reshape(hist.shape) + (np.rint(hist) if accumulate else 0)
    return hist


def _prepare_one_channel(function: str, src: Array, dst: Array) -> tuple[Array, Array]:
    image, out, _, _ = prepare(src, dst)
    if image.ndim != 2:
        raise not_covered(
            f"{function} on {channel_count(image)} channels, and nor does OpenCV",
            "pixlane.equalize and pixlane.clahe take colour",
        )
    return image, out


def equalizeHist(src: Array, dst: Array = None) -> Array:
    """Histogram equalisation of one channel."""
    image, out = _prepare_one_channel("equalizeHist", src, dst)
    return finish(pixlane.equalize(image, out=out), out, dst)


class CLAHE:
    """Contrast-limited adaptive histogram equalisation. It holds only its settings."""

    def __init__(self, clipLimit: float, tileGridSize: Sequence[int] | None) -> None:
        self.setClipLimit(clipLimit)
        self.setTilesGridSize(tileGridSize)

    def apply(self, src: Array, dst: Array = None) -> Array:
        """Equalises one channel of uint8 or uint16."""
        image, out = _prepare_one_channel("CLAHE", src, dst)
        clip = 0 if self._clip < 0 else self._clip
        return finish(pixlane.clahe(image, clip=clip, tiles=self._tiles, out=out), out, dst)

    def getClipLimit(self) -> float:
        return self._clip

    def setClipLimit(self, clipLimit: float) -> None:
        self._clip = float(clipLimit)

    def getTilesGridSize(self) -> tuple[int, int]:
        return self._tiles

    def setTilesGridSize(self, tileGridSize: Sequence[int] | None) -> None:
        self._tiles = as_pair("tileGridSize", tileGridSize, _DEFAULT_TILES)

    def getBitShift(self) -> int:
        return 0

    def setBitShift(self, bitShift: int) -> None:
        if bitShift != 0:
            raise not_covered("CLAHE's bit shift", "give pixlane.clahe the image's depth as bits=")

    def collectGarbage(self) -> None:
        """Does nothing, because this object has no buffers."""


def createCLAHE(
    clipLimit: float = 40.0, tileGridSize: Sequence[int] | None = _DEFAULT_TILES
) -> CLAHE:
    """`tileGridSize` counts tiles across and down. A `clipLimit` of 0 turns clipping off."""
    return CLAHE(clipLimit, tileGridSize)
