"""Looks for steps between neighbouring cases that cost over twice what their extra work explains.

It sweeps each filter's window, and then varies the frame: odd widths, unaligned views, channels,
types and ten times the pixels. A time is the least of a few calls, host memory to host memory. On
CUDA the frames are CuPy's, since moving them would hide the kernels' steps.
"""

import argparse
import functools
import importlib
import itertools
import json
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

import pixlane

CLIFF = 2
SIDES = range(3, 64, 2)
TYPES = ("uint8", "uint16", "float32")
RANDOM = np.random.default_rng(1)


@dataclass
class Filter:
    name: str
    stage: Callable[[int], Any]  # From the window's side.
    power: int  # Of the side, to which its work grows.
    largest: int = SIDES[-1]


def dense(side: int) -> Any:
    weights = RANDOM.random((side, side))
    return pixlane.Stage("filter2d", kernel=weights / weights.sum())


FILTERS = (
    Filter("gaussian", lambda side: f"gaussian:ksize={side},sigma={side / 5}", 1),
    Filter("box", lambda side: f"box:ksize={side}", 1),
    Filter("dense", dense, 2),
    Filter("bilateral", lambda side: f"bilateral:d={side},sigma_color=12%,sigma_space=9", 2, 25),
)


@dataclass
class Case:
    name: str
    stage: Any
    image: Any
    work: float


@dataclass
class Step:
    start: str
    end: str
    start_ms: float
    end_ms: float
    excess: float  # How many times what the work explains.


def make_noise(arrays: Any, height: int, width: int, channels: int, dtype: str) -> Any:
    scale = 1 if dtype == "float32" else np.iinfo(dtype).max
    values = arrays.random.default_rng(1).random((height, width, channels), dtype=np.float32)
    return (values * scale).astype(dtype)


def pairs_of(each: Filter, arrays: Any, height: int, width: int) -> Iterator[tuple[Case, Case]]:
    """`arrays` is NumPy or CuPy."""
    noise = functools.partial(make_noise, arrays)
    for dtype in TYPES:
        image = noise(height, width, 1, dtype)
        yield from itertools.pairwise(
            Case(f"{each.name} {side} {dtype}", each.stage(side), image, side**each.power)
            for side in SIDES
            if side <= each.largest
        )

    def on(name: str, image: Any) -> Case:
        return Case(f"{each.name} 7 {name}", stage, image, image.nbytes)

    stage = each.stage(7)
    yield from itertools.pairwise(on(dtype, noise(height, width, 1, dtype)) for dtype in TYPES)
    for dtype in TYPES:
        by_channels = [on(f"{dtype} x{n}", noise(height, width, n, dtype)) for n in (1, 2, 3, 4)]
        yield from itertools.pairwise(by_channels)
        for name, image in {
            "odd width": noise(height, width + 1, 1, dtype),
            "unaligned view": noise(height, width + 7, 1, dtype)[:, 3 : width + 3],
            "10 times the pixels": noise(5 * height, 2 * width, 1, dtype),
        }.items():
            yield by_channels[0], on(f"{dtype} {name}", image)


def milliseconds(case: Case, device: str, threads: int, seconds: float) -> float:
    pipe = pixlane.Pipeline([case.stage], device, threads=threads)
    out = pipe(case.image)
    on_host = isinstance(out, np.ndarray)
    calls = 1 if on_host else 8  # Waiting for a GPU takes as long as a light filter.
    times: list[float] = []
    while len(times) < 2 or sum(times) < seconds:
        start = time.perf_counter()
        for _ in range(calls):
            pipe(case.image, out=out)
        if not on_host:
            out.device.synchronize()
        times.append(time.perf_counter() - start)
    return 1e3 * min(times) / calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--size", default="1024x512", help="the frame's width and height")
    parser.add_argument("--json", action="store_true", help="print every step as JSON")
    options = parser.parse_args()
    width, height = map(int, options.size.split("x"))
    arrays = importlib.import_module("cupy" if options.device.startswith("cuda") else "numpy")

    def measure(start: Case, end: Case, seconds: float) -> Step:
        first, second = (
            milliseconds(case, options.device, options.threads, seconds) for case in (start, end)
        )
        return Step(start.name, end.name, first, second, second / first * start.work / end.work)

    steps = []
    for each in FILTERS:
        for start, end in pairs_of(each, arrays, height, width):
            step = measure(start, end, 0.005)
            # One that looks steep gets a longer look, in case the machine was busy.
            steps.append(step if step.excess < 0.7 * CLIFF else measure(start, end, 0.2))
    if options.json:
        print(json.dumps([asdict(step) for step in steps], indent=1))
        return
    cliffs = [step for step in steps if step.excess > CLIFF]
    print(f"{len(cliffs)} of {len(steps)} steps cost over {CLIFF} times what their work explains.")
    for step in sorted(steps, key=lambda step: -step.excess)[: max(len(cliffs), 8)]:
        print(
            f"{step.excess:5.2f}x  {step.start} ({step.start_ms:.3f} ms)"
            f" to {step.end} ({step.end_ms:.3f} ms)"
        )


if __name__ == "__main__":
    main()
