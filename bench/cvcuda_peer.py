"""Times CV-CUDA for pixlane-bench, which embeds this file and runs it.

The argument is the GPU's number. The protocol is that of opencv_peer.py.
"""

import contextlib
import json
import socket
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

SOCKET = socket.socket(fileno=0).makefile("rwb")


def reply(line: str, payload: bytes | memoryview = b"") -> None:
    SOCKET.write(line.replace("\n", " ").encode() + b"\n")
    SOCKET.write(payload)
    SOCKET.flush()


try:
    import cupy
    import cupyx
    import numpy as np

    cupy.cuda.Device(int(sys.argv[1])).use()
    import cvcuda
except (ImportError, RuntimeError) as error:
    reply(f"{sys.executable}: {error}")
    sys.exit(1)

Array = Any
Call = Callable[..., object]  # Queues one frame's work on the stream that it is given.
Way = Callable[[Array, Array], Call]  # Wraps a source and a target, which is not timed.

BORDER = cvcuda.Border.REPLICATE
QUEUEING_CYCLES = 200_000  # More than Python needs to queue one call.
DELAY = cupy.RawKernel(
    """extern "C" __global__ void delay(long long cycles) {
         for (long long end = clock64() + cycles; clock64() < end;) {}
       }""",
    "delay",
)


def tensor(array: Array) -> Any:
    return cvcuda.as_tensor(array, "HWC")


def batch_of(array: Array) -> Any:
    batch = cvcuda.ImageBatchVarShape(1)
    batch.pushback(cvcuda.as_image(array))
    return batch


def on_tensors(operator: Call, *arguments: object) -> Way:
    return lambda source, target: partial(operator, tensor(target), tensor(source), *arguments)


def way_to(stages: list[dict[str, Any]], like: Array) -> Way | None:
    is_gray_u8 = like.shape[2] == 1 and like.dtype == np.uint8
    match stages:
        case [] if is_gray_u8:
            return on_tensors(cvcuda.histogram_into)
        case [{"name": "equalize"}] if is_gray_u8:
            return on_tensors(cvcuda.histogrameq_into)
        case [{"name": "clahe", "clip": clip, "tiles": tiles}] if is_gray_u8:
            return on_tensors(cvcuda.clahe_into, clip, tuple(tiles))
        case [{"name": "gaussian", "taps": taps, "sigma": sigma}] if sigma > 0:
            return on_tensors(cvcuda.gaussian_into, (taps, taps), (float(sigma),) * 2, BORDER)
        case [{"name": "bilateral", "d": d, "sigma_color": color, "sigma_space": space}]:
            return on_tensors(cvcuda.bilateral_filter_into, d, color, space, BORDER)
        case [{"name": "filter2d", "width": width, "weights": weights}]:
            kernel = batch_of(cupy.array(weights, np.float32).reshape(-1, width, 1))
            anchor = cvcuda.as_tensor(cupy.full((1, 2), -1, np.int32), "NC")
            return lambda source, target: partial(
                cvcuda.conv2d_into, batch_of(target), batch_of(source), kernel, anchor, BORDER
            )
    return None


def allocate(shape: list[int], type: str, slots: int) -> list[Array]:
    dtype = {"u8": np.uint8, "u16": np.uint16, "f32": np.float32}[type]
    return [cupy.zeros(shape, dtype) for _ in range(slots)]


def on_host(like: Array) -> Array:
    """From CuPy's pool, since new pages take longer than the filters do."""
    return cupyx.empty_pinned(like.shape, like.dtype)


class Worker:
    def __init__(self) -> None:
        self.queue = cupy.cuda.Stream()
        self.queue.use()
        self.stream = cvcuda.as_stream(self.queue.ptr)
        self.sources: list[Array] = []
        self.targets: list[Array] = []
        self.calls: list[Call] = []  # By slot.
        self.turn = 0

    def load(self, frames: dict[str, Any]) -> None:
        self.sources = allocate(**frames)
        pixels = on_host(self.sources[0])
        SOCKET.readinto(pixels.data.cast("B"))
        for source in self.sources:
            source.set(pixels)
        self.queue.synchronize()
        reply("ok ")

    def load_targets(self, frames: dict[str, Any]) -> None:
        self.targets = allocate(**frames)
        reply("ok ")

    def prepare(self, stages: list[dict[str, Any]]) -> None:
        """No stages means a histogram. Replies whether CV-CUDA has a call for them."""
        if not stages:
            self.targets = [cupy.zeros((1, 256, 1), np.int32) for _ in self.sources]
        way = way_to(stages, self.sources[0])
        self.calls = list(map(way, self.sources, self.targets)) if way else []
        reply(f"ok {way is not None}")

    def time(self, calls: int) -> None:
        """As for the other peers, the batch waits behind a delay that hides the cost of a call."""
        start, stop = cupy.cuda.Event(), cupy.cuda.Event()
        DELAY((1,), (1,), (np.int64((calls + 2) * QUEUEING_CYCLES),))
        start.record()
        for turn in range(self.turn, self.turn + calls):
            self.calls[turn % len(self.sources)](stream=self.stream)
        self.turn += calls
        stop.record()
        stop.synchronize()
        reply(f"ok {cupy.cuda.get_elapsed_time(start, stop) / 1e3}")

    def output(self) -> None:
        self.targets[0].fill(0)
        self.calls[0](stream=self.stream)
        result = self.targets[0].get(out=on_host(self.targets[0]))
        if result.dtype == np.int32:
            result = result.astype(np.uint64)
        reply(f"ok {result.nbytes}", result.data.cast("B"))


def main() -> None:
    worker = Worker()
    reply(f"ok {cvcuda.__version__}")
    for line in SOCKET:
        request = json.loads(line)
        try:
            getattr(worker, request.pop("do"))(**request)
        except (RuntimeError, TypeError, ValueError) as error:
            reply(f"CV-CUDA refused: {error}")


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt, ConnectionError):
        main()
