"""pixlane.dask.apply."""

from __future__ import annotations

import functools
import math

import dask
import dask.array as da
import numpy as np
from dask.tokenize import tokenize
from dask.utils import parse_bytes

from .._errors import UnsupportedError
from .._pipeline import Pipeline, Stage
from ._arrays import Axes, check_device_name, checked, rechunked
from ._bands import BandGraph
from ._worker import Job, filter_frames

#: A frame of up to this size is within the limit of pixels that one call takes.
_MOST_BYTES_AT_ONCE = 1 << 32


def apply(
    pipe: Pipeline,
    array: da.Array,
    axes: str | None = None,
    alpha: bool = False,
    *,
    device: str | None = None,
) -> da.Array:
    """Filters a Dask array lazily, with the same bytes as ``pipe(array.compute())``.

    The array may be chunked in any way, and the result keeps its chunks on each axis whose length
    stays the same. `axes` and `alpha` are as for a call of `pipe`. `device` replaces the pipeline's
    own on the workers, for a client that lacks their GPU.

    An array is computed once more for each equalize or clahe stage instead of being kept, so it
    must give the same values each time.
    """
    if not isinstance(pipe, Pipeline):
        raise TypeError(f"pipe must be a pixlane.Pipeline, not {type(pipe).__name__}")
    if device is not None:
        check_device_name(device)
    array = checked(array, "the image")
    order = Axes(array, axes)
    source = order.to_hwc(array)
    if math.prod(source.shape[:-3]) > 1 and any(map(_waits_for_stack, pipe.stages)):
        raise UnsupportedError(
            "stretch: over=stack must see every frame first; apply what pipe.fit returns"
        )
    job = Job.of(pipe, device, source.shape[-3:], source.dtype, bool(alpha))
    chunk_bytes = min(math.prod(source.chunksize) * source.itemsize, _MOST_BYTES_AT_ONCE)
    frame_bytes = math.prod(job.frame_shape) * source.itemsize
    if frame_bytes <= chunk_bytes or source.size == 0:
        result = _filter_whole_frames(job, source, order.letters, chunk_bytes)
    else:
        band_bytes = max(chunk_bytes, parse_bytes(dask.config.get("array.chunk-size")))
        result = BandGraph(job, source, band_bytes).build()
    chunks = [
        sizes if sum(sizes) == length else max(sizes)
        for sizes, length in zip(source.chunks, result.shape, strict=True)
    ]
    return order.from_hwc(rechunked(result, tuple(chunks)))


def _waits_for_stack(stage: Stage) -> bool:
    return stage.parameters.get("over") == "stack" and "limits" not in stage.parameters


def _filter_whole_frames(job: Job, source: da.Array, letters: str, chunk_bytes: int) -> da.Array:
    plan = job.outline()
    (result,) = plan.writes(plan.pass_count() - 1, 0, 1)
    shape, dtype = plan.values()[result]
    if source.numblocks[-3:] != (1, 1, 1):
        room = max(1, chunk_bytes // (math.prod(job.frame_shape) * source.itemsize))
        counts = [1] * (source.ndim - 3)
        counts[-1:] = [min(room, size) for size in source.chunksize[-4:-3]]
        source = rechunked(source, (*counts, -1, -1, -1))
    filtered: da.Array = source.map_blocks(
        functools.partial(filter_frames, job=job, axes=letters),
        name=f"pixlane-{tokenize(job, source.name)}",
        chunks=(*source.chunks[:-3], *((length,) for length in shape)),
        meta=np.empty((0,) * source.ndim, dtype),
    )
    return filtered
