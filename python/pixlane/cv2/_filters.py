"""The filters. Their argument names and order are OpenCV's."""

from collections.abc import Sequence

import pixlane

from ._calls import BORDERS, MAX_CHANNELS, Array, as_kernel, as_pair, finish, not_covered, prepare
from ._constants import (
    ALGO_HINT_ACCURATE,
    ALGO_HINT_APPROX,
    ALGO_HINT_DEFAULT,
    BORDER_DEFAULT,
    FILTER_SCHARR,
)

_CENTRE = (-1, -1)
_HINTS = (ALGO_HINT_DEFAULT, ALGO_HINT_ACCURATE, ALGO_HINT_APPROX)


def GaussianBlur(
    src: Array,
    ksize: Sequence[int] | None,
    sigmaX: float,
    dst: Array = None,
    sigmaY: float = 0,
    borderType: int = BORDER_DEFAULT,
    hint: int = ALGO_HINT_DEFAULT,
) -> Array:
    """Gaussian blur. A size or sigma of 0 comes from the other. Every hint is accurate."""
    if hint not in _HINTS:
        raise not_covered(f"hint={hint!r}", "use one of the ALGO_HINT constants")
    width, height = as_pair("ksize", ksize, (0, 0))
    image, out, _, axes = prepare(src, dst)
    result = pixlane.gaussian(
        image,
        sigma=(0 if sigmaX < 0 else sigmaX, 0 if sigmaY < 0 else sigmaY),
        ksize=(0 if width < 0 else width, 0 if height < 0 else height),
        border=BORDERS[borderType],
        out=out,
        axes=axes,
    )
    return finish(result, out, dst)


def filter2D(
    src: Array,
    ddepth: int,
    kernel: Array,
    dst: Array = None,
    anchor: Sequence[int] | None = _CENTRE,
    delta: float = 0,
    borderType: int = BORDER_DEFAULT,
) -> Array:
    """Correlation with a kernel, which is neither flipped nor normalised."""
    x, y = as_pair("anchor", anchor, _CENTRE)
    image, out, dtype, axes = prepare(src, dst, ddepth)
    result = pixlane.filter2d(
        image,
        kernel=as_kernel(kernel),
        anchor_x=x,
        anchor_y=y,
        delta=delta,
        dtype=dtype,
        border=BORDERS[borderType],
        out=out,
        axes=axes,
    )
    return finish(result, out, dst, ddepth)


def sepFilter2D(
    src: Array,
    ddepth: int,
    kernelX: Array,
    kernelY: Array,
    dst: Array = None,
    anchor: Sequence[int] | None = _CENTRE,
    delta: float = 0,
    borderType: int = BORDER_DEFAULT,
) -> Array:
    """Correlation with one list of weights across and another down."""
    x, y = as_pair("anchor", anchor, _CENTRE)
    image, out, dtype, axes = prepare(src, dst, ddepth)
    result = pixlane.separable(
        image,
        kernel_x=kernelX,
        kernel_y=kernelY,
        anchor_x=x,
        anchor_y=y,
        delta=delta,
        dtype=dtype,
        border=BORDERS[borderType],
        out=out,
        axes=axes,
    )
    return finish(result, out, dst, ddepth)


def boxFilter(
    src: Array,
    ddepth: int,
    ksize: Sequence[int],
    dst: Array = None,
    anchor: Sequence[int] | None = _CENTRE,
    normalize: bool = True,
    borderType: int = BORDER_DEFAULT,
) -> Array:
    """The mean of each window, or its sum without `normalize`."""
    x, y = as_pair("anchor", anchor, _CENTRE)
    image, out, dtype, axes = prepare(src, dst, ddepth)
    result = pixlane.box(
        image,
        ksize=as_pair("ksize", ksize, (0, 0)),
        normalize=bool(normalize),
        anchor_x=x,
        anchor_y=y,
        dtype=dtype,
        border=BORDERS[borderType],
        out=out,
        axes=axes,
    )
    return finish(result, out, dst, ddepth)


def blur(
    src: Array,
    ksize: Sequence[int],
    dst: Array = None,
    anchor: Sequence[int] | None = _CENTRE,
    borderType: int = BORDER_DEFAULT,
) -> Array:
    """The mean of each window."""
    return boxFilter(src, -1, ksize, dst, anchor, True, borderType)


def Sobel(
    src: Array,
    ddepth: int,
    dx: int,
    dy: int,
    dst: Array = None,
    ksize: int = 3,
    scale: float = 1,
    delta: float = 0,
    borderType: int = BORDER_DEFAULT,
) -> Array:
    """A smoothed derivative of order `dx` across and `dy` down."""
    image, out, dtype, axes = prepare(src, dst, ddepth)
    result = pixlane.sobel(
        image,
        dx=dx,
        dy=dy,
        ksize=ksize if ksize > 0 else FILTER_SCHARR,
        scale=scale,
        delta=delta,
        dtype=dtype,
        border=BORDERS[borderType],
        out=out,
        axes=axes,
    )
    return finish(result, out, dst, ddepth)


def Scharr(
    src: Array,
    ddepth: int,
    dx: int,
    dy: int,
    dst: Array = None,
    scale: float = 1,
    delta: float = 0,
    borderType: int = BORDER_DEFAULT,
) -> Array:
    """A first derivative with Scharr's 3x3 kernel."""
    return Sobel(src, ddepth, dx, dy, dst, FILTER_SCHARR, scale, delta, borderType)


def Laplacian(
    src: Array,
    ddepth: int,
    dst: Array = None,
    ksize: int = 1,
    scale: float = 1,
    delta: float = 0,
    borderType: int = BORDER_DEFAULT,
) -> Array:
    """The sum of the second derivatives across and down."""
    image, out, dtype, axes = prepare(src, dst, ddepth)
    result = pixlane.laplacian(
        image,
        ksize=ksize,
        scale=scale,
        delta=delta,
        dtype=dtype,
        border=BORDERS[borderType],
        out=out,
        axes=axes,
    )
    return finish(result, out, dst, ddepth)


def bilateralFilter(
    src: Array,
    d: int,
    sigmaColor: float,
    sigmaSpace: float,
    dst: Array = None,
    borderType: int = BORDER_DEFAULT,
) -> Array:
    """Smoothing that keeps edges. A `d` of 0 or less comes from `sigmaSpace`."""
    image, out, _, axes = prepare(src, dst)
    if axes is not None:
        raise not_covered(
            f"bilateralFilter on {image.shape[2]} channels", f"the limit is {MAX_CHANNELS}"
        )
    result = pixlane.bilateral(
        image,
        d=0 if d < 0 else d,
        sigma_color=0 if sigmaColor < 0 else sigmaColor,
        sigma_space=0 if sigmaSpace < 0 else sigmaSpace,
        border=BORDERS[borderType],
        out=out,
    )
    return finish(result, out, dst)
