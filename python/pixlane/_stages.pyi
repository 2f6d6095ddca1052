# Written by tools/write_stubs.py from the stages' declarations.
# ruff: noqa: E501

from os import PathLike
from typing import Literal

from numpy.typing import ArrayLike, DTypeLike

from ._arrays import ArrayT

__all__ = [
    "bilateral",
    "box",
    "clahe",
    "convolve",
    "copy",
    "equalize",
    "filter2d",
    "gaussian",
    "laplacian",
    "separable",
    "sobel",
]

def copy(
    image: ArrayT,
    *,
    out: ArrayT | None = None,
    device: str = "auto",
    axes: str | None = None,
    alpha: bool = False,
    reproducible: bool = False,
) -> ArrayT:
    """Changes nothing. On a forced GPU it really makes the round trip.

    Args:
        image: An array of uint8, uint16, int16, float32 with 1 to 4 channels.
        out: Where to write the result; it may be the image itself.
        device: auto, cpu, cuda[:N], opencl[:N] or reference.
        axes: Names the axes, as in "NCHW"; by default HW, HWC or NHWC.
        alpha: Whether the last of 2 or 4 channels is opacity.
        reproducible: Makes float32 results the same on every device.
    """

def gaussian(
    image: ArrayT,
    sigma: float | tuple[float, float] = 0,
    *,
    ksize: int | tuple[int, int] = 0,
    border: Literal["reflect101", "reflect", "replicate", "wrap", "constant"] = "reflect101",
    on: Literal["channels", "luma"] = "channels",
    out: ArrayT | None = None,
    device: str = "auto",
    axes: str | None = None,
    alpha: bool = False,
    reproducible: bool = False,
) -> ArrayT:
    """Gaussian blur, as cv::GaussianBlur. Give sigma, ksize or both.

    Args:
        image: An array of uint8, uint16, int16, float32 with 1 to 4 channels.
        sigma: The standard deviation in pixels; 0 takes it from ksize.
        ksize: The window's size, which is odd; 0 takes it from sigma.
        border: What lies beyond the edge.
        on: Whether to work on each channel or on brightness alone.
        out: Where to write the result; it may be the image itself.
        device: auto, cpu, cuda[:N], opencl[:N] or reference.
        axes: Names the axes, as in "NCHW"; by default HW, HWC or NHWC.
        alpha: Whether the last of 2 or 4 channels is opacity.
        reproducible: Makes float32 results the same on every device.
    """

def filter2d(
    image: ArrayT,
    kernel: ArrayLike | PathLike[str],
    *,
    anchor_x: int = -1,
    anchor_y: int = -1,
    delta: float = 0,
    dtype: DTypeLike | None = None,
    border: Literal["reflect101", "reflect", "replicate", "wrap", "constant"] = "reflect101",
    on: Literal["channels", "luma"] = "channels",
    out: ArrayT | None = None,
    device: str = "auto",
    axes: str | None = None,
    alpha: bool = False,
    reproducible: bool = False,
) -> ArrayT:
    """Correlation with a kernel, neither flipped nor normalised, as cv::filter2D.

    Args:
        image: An array of uint8, uint16, int16, float32 with 1 to 4 channels.
        kernel: The weights.
        anchor_x: The kernel's column over the pixel; -1 is the centre.
        anchor_y: The kernel's row over the pixel; -1 is the centre.
        delta: Added before rounding.
        dtype: The output's type, by default the input's. Values are not rescaled.
        border: What lies beyond the edge.
        on: Whether to work on each channel or on brightness alone.
        out: Where to write the result; it may be the image itself.
        device: auto, cpu, cuda[:N], opencl[:N] or reference.
        axes: Names the axes, as in "NCHW"; by default HW, HWC or NHWC.
        alpha: Whether the last of 2 or 4 channels is opacity.
        reproducible: Makes float32 results the same on every device.
    """

def convolve(
    image: ArrayT,
    kernel: ArrayLike | PathLike[str],
    *,
    mode: Literal["same", "full", "valid"] = "same",
    dtype: DTypeLike | None = None,
    border: Literal["reflect101", "reflect", "replicate", "wrap", "constant"] = "constant",
    on: Literal["channels", "luma"] = "channels",
    out: ArrayT | None = None,
    device: str = "auto",
    axes: str | None = None,
    alpha: bool = False,
    reproducible: bool = False,
) -> ArrayT:
    """Matrix convolution, as scipy.signal.convolve2d.

    Args:
        image: An array of uint8, uint16, int16, float32 with 1 to 4 channels.
        kernel: The weights.
        mode: The output's size: the input's, every overlap, or whole overlaps only.
        dtype: The output's type, by default the input's. Values are not rescaled.
        border: What lies beyond the edge.
        on: Whether to work on each channel or on brightness alone.
        out: Where to write the result; it may be the image itself.
        device: auto, cpu, cuda[:N], opencl[:N] or reference.
        axes: Names the axes, as in "NCHW"; by default HW, HWC or NHWC.
        alpha: Whether the last of 2 or 4 channels is opacity.
        reproducible: Makes float32 results the same on every device.
    """

def bilateral(
    image: ArrayT,
    d: int = 0,
    *,
    sigma_color: float | str,
    sigma_space: float,
    border: Literal["reflect101", "reflect", "replicate", "wrap", "constant"] = "reflect101",
    on: Literal["channels", "luma"] = "channels",
    out: ArrayT | None = None,
    device: str = "auto",
    axes: str | None = None,
    alpha: bool = False,
    reproducible: bool = False,
) -> ArrayT:
    """Smoothing that keeps edges, as cv::bilateralFilter.

    Args:
        image: An array of uint8, uint16, float32 with 1 to 4 channels.
        d: The window's diameter; 0 takes it from sigma_space.
        sigma_color: How large a difference is smoothed, in sample units or of full scale.
        sigma_space: How far neighbours count, in pixels.
        border: What lies beyond the edge.
        on: Whether to work on each channel or on brightness alone.
        out: Where to write the result; it may be the image itself.
        device: auto, cpu, cuda[:N], opencl[:N] or reference.
        axes: Names the axes, as in "NCHW"; by default HW, HWC or NHWC.
        alpha: Whether the last of 2 or 4 channels is opacity.
        reproducible: Makes float32 results the same on every device.
    """

def equalize(
    image: ArrayT,
    bits: int = 0,
    *,
    on: Literal["channels", "luma"] = "luma",
    out: ArrayT | None = None,
    device: str = "auto",
    axes: str | None = None,
    alpha: bool = False,
    reproducible: bool = False,
) -> ArrayT:
    """Histogram equalisation, as cv::equalizeHist.

    Args:
        image: An array of uint8, uint16 with 1 to 4 channels.
        bits: How many bits the samples use; 0 is the frame's depth.
        on: Whether to work on each channel or on brightness alone.
        out: Where to write the result; it may be the image itself.
        device: auto, cpu, cuda[:N], opencl[:N] or reference.
        axes: Names the axes, as in "NCHW"; by default HW, HWC or NHWC.
        alpha: Whether the last of 2 or 4 channels is opacity.
        reproducible: Makes float32 results the same on every device.
    """

def clahe(
    image: ArrayT,
    clip: float = 40,
    *,
    tiles: int | tuple[int, int] = 8,
    bits: int = 0,
    on: Literal["channels", "luma"] = "luma",
    out: ArrayT | None = None,
    device: str = "auto",
    axes: str | None = None,
    alpha: bool = False,
    reproducible: bool = False,
) -> ArrayT:
    """Contrast-limited adaptive histogram equalisation, as cv::CLAHE.

    Args:
        image: An array of uint8, uint16 with 1 to 4 channels.
        clip: The most that a level may count, in multiples of the mean; 0 is no limit.
        tiles: How many tiles across (X) and down (Y).
        bits: How many bits the samples use; 0 is the frame's depth.
        on: Whether to work on each channel or on brightness alone.
        out: Where to write the result; it may be the image itself.
        device: auto, cpu, cuda[:N], opencl[:N] or reference.
        axes: Names the axes, as in "NCHW"; by default HW, HWC or NHWC.
        alpha: Whether the last of 2 or 4 channels is opacity.
        reproducible: Makes float32 results the same on every device.
    """

def box(
    image: ArrayT,
    ksize: int | tuple[int, int],
    *,
    normalize: bool = True,
    anchor_x: int = -1,
    anchor_y: int = -1,
    dtype: DTypeLike | None = None,
    border: Literal["reflect101", "reflect", "replicate", "wrap", "constant"] = "reflect101",
    on: Literal["channels", "luma"] = "channels",
    out: ArrayT | None = None,
    device: str = "auto",
    axes: str | None = None,
    alpha: bool = False,
    reproducible: bool = False,
) -> ArrayT:
    """The mean or the sum of a window, as cv::blur and cv::boxFilter.

    Args:
        image: An array of uint8, uint16, int16, float32 with 1 to 4 channels.
        ksize: The window's size.
        normalize: Whether to divide the sum by the area.
        anchor_x: The kernel's column over the pixel; -1 is the centre.
        anchor_y: The kernel's row over the pixel; -1 is the centre.
        dtype: The output's type, by default the input's. Values are not rescaled.
        border: What lies beyond the edge.
        on: Whether to work on each channel or on brightness alone.
        out: Where to write the result; it may be the image itself.
        device: auto, cpu, cuda[:N], opencl[:N] or reference.
        axes: Names the axes, as in "NCHW"; by default HW, HWC or NHWC.
        alpha: Whether the last of 2 or 4 channels is opacity.
        reproducible: Makes float32 results the same on every device.
    """

def sobel(
    image: ArrayT,
    dx: int = 0,
    *,
    dy: int = 0,
    ksize: int = 3,
    scale: float = 1,
    delta: float = 0,
    dtype: DTypeLike | None = None,
    border: Literal["reflect101", "reflect", "replicate", "wrap", "constant"] = "reflect101",
    on: Literal["channels", "luma"] = "channels",
    out: ArrayT | None = None,
    device: str = "auto",
    axes: str | None = None,
    alpha: bool = False,
    reproducible: bool = False,
) -> ArrayT:
    """A smoothed derivative, as cv::Sobel. Give dx, dy or both. A signed dtype keeps negative slopes.

    Args:
        image: An array of uint8, uint16, int16, float32 with 1 to 4 channels.
        dx: The derivative's order across.
        dy: The derivative's order down.
        ksize: The window's size, odd and up to 31; 1 does not smooth, and -1 is Scharr's 3x3.
        scale: Multiplies the derivative.
        delta: Added before rounding.
        dtype: The output's type, by default the input's. Values are not rescaled.
        border: What lies beyond the edge.
        on: Whether to work on each channel or on brightness alone.
        out: Where to write the result; it may be the image itself.
        device: auto, cpu, cuda[:N], opencl[:N] or reference.
        axes: Names the axes, as in "NCHW"; by default HW, HWC or NHWC.
        alpha: Whether the last of 2 or 4 channels is opacity.
        reproducible: Makes float32 results the same on every device.
    """

def laplacian(
    image: ArrayT,
    ksize: int = 1,
    *,
    scale: float = 1,
    delta: float = 0,
    dtype: DTypeLike | None = None,
    border: Literal["reflect101", "reflect", "replicate", "wrap", "constant"] = "reflect101",
    on: Literal["channels", "luma"] = "channels",
    out: ArrayT | None = None,
    device: str = "auto",
    axes: str | None = None,
    alpha: bool = False,
    reproducible: bool = False,
) -> ArrayT:
    """The sum of the second derivatives, as cv::Laplacian. A signed dtype keeps negative values.

    Args:
        image: An array of uint8, uint16, int16, float32 with 1 to 4 channels.
        ksize: The window's size, odd and up to 31; 1 takes the four nearest neighbours.
        scale: Multiplies the derivative.
        delta: Added before rounding.
        dtype: The output's type, by default the input's. Values are not rescaled.
        border: What lies beyond the edge.
        on: Whether to work on each channel or on brightness alone.
        out: Where to write the result; it may be the image itself.
        device: auto, cpu, cuda[:N], opencl[:N] or reference.
        axes: Names the axes, as in "NCHW"; by default HW, HWC or NHWC.
        alpha: Whether the last of 2 or 4 channels is opacity.
        reproducible: Makes float32 results the same on every device.
    """

def separable(
    image: ArrayT,
    kernel_x: ArrayLike | PathLike[str],
    *,
    kernel_y: ArrayLike | PathLike[str],
    anchor_x: int = -1,
    anchor_y: int = -1,
    delta: float = 0,
    dtype: DTypeLike | None = None,
    border: Literal["reflect101", "reflect", "replicate", "wrap", "constant"] = "reflect101",
    on: Literal["channels", "luma"] = "channels",
    out: ArrayT | None = None,
    device: str = "auto",
    axes: str | None = None,
    alpha: bool = False,
    reproducible: bool = False,
) -> ArrayT:
    """Correlation with one list of weights across and one down, as cv::sepFilter2D.

    Args:
        image: An array of uint8, uint16, int16, float32 with 1 to 4 channels.
        kernel_x: The weights across, as a row or a column.
        kernel_y: The weights down, as a row or a column.
        anchor_x: The kernel's column over the pixel; -1 is the centre.
        anchor_y: The kernel's row over the pixel; -1 is the centre.
        delta: Added before rounding.
        dtype: The output's type, by default the input's. Values are not rescaled.
        border: What lies beyond the edge.
        on: Whether to work on each channel or on brightness alone.
        out: Where to write the result; it may be the image itself.
        device: auto, cpu, cuda[:N], opencl[:N] or reference.
        axes: Names the axes, as in "NCHW"; by default HW, HWC or NHWC.
        alpha: Whether the last of 2 or 4 channels is opacity.
        reproducible: Makes float32 results the same on every device.
    """
