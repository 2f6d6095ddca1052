"""OpenCV's conventions for images, `dst`, `ddepth` and borders.

A wrapper calls its stage by name between `prepare` and `finish`, because forwarding keywords would
take longer than a small image does.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NoReturn, TypeAlias

import numpy as np

from pixlane import InvalidArgumentError, UnsupportedError

from . import _constants as cv

Array: TypeAlias = Any
"""A NumPy array, or a CuPy or PyTorch array on a GPU."""

MAX_CHANNELS = 4

_SAMPLE_TYPES = ("uint8", "uint16", "int16", "float32")
_NUMPY_TYPES = frozenset(map(np.dtype, _SAMPLE_TYPES))
_PLAIN_PIXELS = ((), (3,), (4,), (2,))

_COMPUTED_AS = {
    -1: None,
    cv.CV_8U: "uint8",
    cv.CV_16U: "uint16",
    cv.CV_16S: "int16",
    cv.CV_32F: "float32",
    cv.CV_64F: "float32",
}


def not_covered(what: str, advice: str) -> UnsupportedError:
    return UnsupportedError(f"pixlane.cv2 does not cover {what}; {advice}")


class _Borders(dict[int, Any]):
    def __missing__(self, border_type: int) -> NoReturn:
        raise not_covered(
            f"borderType={border_type!r}",
            "use BORDER_REFLECT_101, BORDER_REFLECT, BORDER_REPLICATE, BORDER_WRAP or "
            "BORDER_CONSTANT",
        )


BORDERS = _Borders(
    (border | isolated, name)
    for border, name in [
        (cv.BORDER_CONSTANT, "constant"),
        (cv.BORDER_REPLICATE, "replicate"),
        (cv.BORDER_REFLECT, "reflect"),
        (cv.BORDER_WRAP, "wrap"),
        (cv.BORDER_REFLECT_101, "reflect101"),
    ]
    for isolated in (0, cv.BORDER_ISOLATED)  # An array's slice is isolated either way.
)


def as_pair(name: str, pair: Sequence[int] | None, default: tuple[int, int]) -> tuple[int, int]:
    try:
        x, y = default if pair is None else pair
    except (TypeError, ValueError):
        raise InvalidArgumentError(f"{name} must be (x, y), not {pair!r}") from None
    return x, y


@cache
def type_name(dtype: object) -> str:
    return getattr(dtype, "name", None) or str(dtype).removeprefix("torch.")


def as_matrix(array: Array) -> Array:
    """A view in the shape that OpenCV gives: one channel has no axis, and a vector is a row."""
    try:
        rank = array.ndim
    except AttributeError:
        raise not_covered(f"a {type(array).__name__} as an image", "pass an array") from None
    if rank == 2:
        return array
    if rank == 3:
        return array[:, :, 0] if array.shape[2] == 1 else array
    if rank == 1:
        return array[None]
    raise not_covered(f"images with {rank} axes", "pixlane's own functions take stacks")


def as_image(array: Array) -> Array:
    image = as_matrix(array)
    if type_name(image.dtype) not in _SAMPLE_TYPES:
        raise not_covered(
            f"{type_name(image.dtype)} images", "convert to uint8, uint16, int16 or float32"
        )
    return image


def as_kernel(kernel: Array) -> Array:
    """OpenCV takes a tuple of numbers as a column, though an array with one axis is a row."""
    if type(kernel) is tuple and np.ndim(kernel) == 1:
        return np.array(kernel)[:, None]
    return as_matrix(kernel) if getattr(kernel, "ndim", None) == 3 else kernel


def channel_count(image: Array) -> int:
    return 1 if image.ndim == 2 else int(image.shape[2])


def _view_to_fill(dst: Array, image: Array, result_type: str) -> Array:
    """None if `dst` cannot hold the result. OpenCV then leaves it alone and makes a new array."""
    if isinstance(dst, (int, float, tuple, np.generic)):
        return None  # Much code puts a number here by mistake: GaussianBlur(a, (5, 5), 0, 0).
    out = as_matrix(dst)
    return out if out.shape == image.shape and type_name(out.dtype) == result_type else None


def prepare(src: Array, dst: Array, ddepth: int = -1) -> tuple[Array, Array, Any, str | None]:
    """The `image`, `out`, `dtype` and `axes` for a stage's function."""
    if ddepth not in _COMPUTED_AS:
        raise not_covered(f"ddepth={ddepth!r}", "use -1, CV_8U, CV_16U, CV_16S, CV_32F or CV_64F")
    dtype = _COMPUTED_AS[ddepth]
    image, axes = src, None
    is_usual = type(src) is np.ndarray and src.dtype in _NUMPY_TYPES and src.ndim > 1
    if not (is_usual and src.shape[2:] in _PLAIN_PIXELS):
        image = as_image(src)
        if channel_count(image) > MAX_CHANNELS:
            axes = "HWN"  # Each channel is an image of its own.
    if dst is None or ddepth == cv.CV_64F:
        return image, None, dtype, axes
    return image, _view_to_fill(dst, image, dtype or type_name(image.dtype)), dtype, axes


def finish(result: Array, out: Array, dst: Array, ddepth: int = -1) -> Array:
    """What OpenCV returns, given a stage's result and the `out` that it had."""
    if ddepth != cv.CV_64F:
        return result if out is None else dst
    wide = None if dst is None else _view_to_fill(dst, result, "float64")
    if wide is None:
        return result.astype("float64") if hasattr(result, "astype") else result.double()
    wide[...] = result
    return dst
