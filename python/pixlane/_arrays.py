"""Runs a native pipeline on any kind of array, and returns the same kind."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np

from . import _core, _gpu

ArrayT = TypeVar("ArrayT")


def apply(pipeline: _core.Pipeline, image: Any, out: Any, axes: str | None, alpha: bool) -> Any:
    if isinstance(image, np.ndarray) and (out is None or isinstance(out, np.ndarray)):
        return pipeline.run(image, out, axes, alpha)
    if out is not None and _gpu.holds(image) != _gpu.holds(out):
        raise TypeError("the image and out must both be on the host, or both on a GPU")
    if _gpu.holds(image):
        return _gpu.apply(pipeline, image, out, axes, alpha)
    if out is None:
        return like(image, pipeline.run(on_host(image), None, axes, alpha))
    if not _gpu.is_torch(out) and not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array or a tensor, not {type(out).__name__}")
    pipeline.run(on_host(image), on_host(out), axes, alpha)
    return out


def on_host(array: Any) -> np.ndarray[Any, Any]:
    """A NumPy view of an array in host memory, or a copy if it offers none."""
    if isinstance(array, np.ndarray):
        return array
    if hasattr(array, "__dask_graph__"):
        raise TypeError("a Dask array goes through pixlane.dask.apply or pixlane.dask.histogram")
    if _gpu.is_torch(array):
        _gpu.refuse_gradients(array)
    elif hasattr(array, "__dlpack__"):
        return np.from_dlpack(array)
    converted = np.asarray(array)
    if converted.ndim == 0:
        raise TypeError(f"the image must be an array, not {type(array).__name__}")
    return converted


def like(original: Any, result: np.ndarray[Any, Any]) -> Any:
    """`result` as a PyTorch tensor if `original` is one, with no copy."""
    return _gpu.torch().from_numpy(result) if _gpu.is_torch(original) else result
