"""Times OpenCV for pixlane-bench, which embeds this file and runs it with a thread count.

Standard input is a two-way socket. A request is a line of JSON whose "do" names a method of Worker.
A reply is a line, "ok ..." or the cause of a failure, and the first comes unasked. A frame's bytes
follow the "load" request and the "output" reply.
"""

import contextlib
import json
import socket
import sys
import time
from collections.abc import Callable
from typing import Any

STREAM = socket.socket(fileno=0).makefile("rwb")


def reply(line: str, payload: bytes = b"") -> None:
    STREAM.write(" ".join(line.split("\n")).encode() + b"\n" + payload)
    STREAM.flush()


try:
    import cv2
    import numpy as np
except ImportError as error:
    reply(f"{sys.executable}: {error}")
    sys.exit(1)

Array = Any
Step = Callable[[Array, Array], object]  # Filters its first argument into its second.

SAMPLE_TYPES = {"u8": "uint8", "u16": "uint16", "f32": "float32"}


def on_luma(step: Step, like: Array) -> Step:
    """The usual way to apply a contrast filter to a colour image."""
    if like.ndim == 2:
        return step
    ycc, luma = np.zeros_like(like), np.zeros(like.shape[:2], like.dtype)

    def through_luma(source: Array, target: Array) -> None:
        cv2.cvtColor(source, cv2.COLOR_RGB2YCrCb, dst=ycc)
        cv2.extractChannel(ycc, 0, dst=luma)
        step(luma, luma)
        cv2.insertChannel(luma, ycc, 0)
        cv2.cvtColor(ycc, cv2.COLOR_YCrCb2RGB, dst=target)

    return through_luma


def make_step(stage: dict[str, Any], like: Array) -> Step:
    match stage:
        case {"name": "copy"}:
            return lambda source, target: cv2.copyTo(source, None, dst=target)
        case {"name": "gaussian", "taps": taps, "sigma": sigma}:
            return lambda source, target: cv2.GaussianBlur(source, (taps, taps), sigma, dst=target)
        case {"name": "filter2d", "width": width, "weights": weights}:
            kernel = np.array(weights, np.float32).reshape(-1, width)
            return lambda source, target: cv2.filter2D(source, -1, kernel, dst=target)
        case {"name": "bilateral", "d": d, "sigma_color": color, "sigma_space": space}:
            return lambda source, target: cv2.bilateralFilter(source, d, color, space, dst=target)
        case {"name": "equalize"}:
            return on_luma(cv2.equalizeHist, like)
        case {"name": "clahe", "clip": clip, "tiles": tiles}:
            return on_luma(cv2.createCLAHE(clip, tuple(tiles)).apply, like)
    raise ValueError(f"unknown stage {stage}")


def chain(steps: list[Step], like: Array) -> Step:
    if len(steps) == 1:
        return steps[0]
    between, rest = np.zeros_like(like), chain(steps[1:], like)
    return lambda source, target: (steps[0](source, between), rest(between, target))


class Histogram:
    """A step that counts each channel, and keeps the counts in place of writing a target."""

    def __init__(self, like: Array) -> None:
        self.bins = 65536 if like.dtype == np.uint16 else 256
        self.range = [0, 1 if like.dtype == np.float32 else self.bins]
        self.counts: list[Array] = [None] * (1 if like.ndim == 2 else like.shape[2])

    def __call__(self, source: Array, _target: Array) -> None:
        for channel, old in enumerate(self.counts):
            self.counts[channel] = cv2.calcHist(
                [source], [channel], None, [self.bins], self.range, hist=old
            )


class Worker:
    def __init__(self) -> None:
        self.slots: list[tuple[Array, Array]] = []
        self.turn = 0
        self.step: Step

    def has_ipp(self) -> None:
        cv2.ipp.setUseIPP(True)
        reply(f"ok {cv2.ipp.useIPP()}")

    def load(self, shape: list[int], type: str, slots: int) -> None:
        frame = np.empty(shape, SAMPLE_TYPES[type]).squeeze()
        STREAM.readinto(frame.data.cast("B"))
        self.slots.clear()
        self.slots.extend((frame.copy(), frame.copy()) for _ in range(slots))
        reply("ok ")

    def prepare(self, stages: list[dict[str, Any]]) -> None:
        """No stages means a histogram."""
        like = self.slots[0][0]
        steps = [make_step(stage, like) for stage in stages]
        self.step = chain(steps, like) if steps else Histogram(like)
        reply("ok ")

    def time(self, ipp: bool, calls: int) -> None:
        cv2.ipp.setUseIPP(ipp)
        batch = [self.slots[(self.turn + call) % len(self.slots)] for call in range(calls)]
        self.turn += calls
        step = self.step
        start = time.perf_counter()
        for source, target in batch:
            step(source, target)
        reply(f"ok {time.perf_counter() - start}")

    def output(self, ipp: bool) -> None:
        cv2.ipp.setUseIPP(ipp)
        source, target = self.slots[0]
        target.fill(0)
        self.step(source, target)
        if isinstance(self.step, Histogram):
            target = np.array(self.step.counts, np.uint64)
        reply(f"ok {target.nbytes}", target.tobytes())


def main() -> None:
    cv2.setNumThreads(int(sys.argv[1]))
    reply(f"ok {cv2.__version__}")
    worker = Worker()
    for line in STREAM:
        request = json.loads(line)
        try:
            getattr(worker, request.pop("do"))(**request)
        except cv2.error as error:
            reply(f"OpenCV refused: {error.err}")


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt, ConnectionError):
        main()
