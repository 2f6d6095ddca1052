"""The task graph that filters frames in bands of whole rows.

The library says what the passes are and which rows a band reads and writes, so nothing here knows
about any stage. Every pass but the last makes tables, and only those are kept.
"""

from __future__ import annotations

import bisect
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import dask.array as da
import numpy as np
from dask.array.chunk import getitem
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import GraphNode, List, Task, TaskRef
from dask.tokenize import tokenize
from dask.typing import Key
from dask.utils import key_split

from . import _worker
from ._reread import Rereader
from ._worker import Job, Rows

#: The value that a plan's passes know the frame by.
_FRAME = 0
#: How many partial tables one task adds.
_FAN_IN = 8
_TABLES = "pixlane-tables"
_BARRIER = "pixlane-barrier"

#: A frame's place on the axes before H.
_Frame = tuple[int, ...]


class _Table(NamedTuple):
    """Where a table is: item `target` of the result of each key, which holds those rows of it."""

    target: int
    keys: dict[Rows, Key]


def _edges(sizes: Sequence[int]) -> list[int]:
    return [0, *itertools.accumulate(sizes)]


def _overlaps(edges: list[int], begin: int, end: int) -> Iterator[tuple[int, slice]]:
    """The chunks that hold part of a range, each with that part."""
    for chunk in range(bisect.bisect_right(edges, begin) - 1, bisect.bisect_left(edges, end)):
        top = edges[chunk]
        yield chunk, slice(max(begin, top) - top, min(end, edges[chunk + 1]) - top)


def _band_edges(chunk_edges: list[int], least: int, most: int) -> list[int]:
    """The chunks' own edges, with thin chunks joined and thick ones cut evenly."""
    edges = [0]
    for bottom in chunk_edges[1:]:
        top = edges[-1]
        if bottom - top >= least or bottom == chunk_edges[-1]:
            parts = math.ceil((bottom - top) / max(least, most))
            edges += [top + (bottom - top) * (part + 1) // parts for part in range(parts)]
    return edges


def _nothing(_tables: object) -> None:
    return None


class BandGraph:
    """Filters `source`, whose axes are (..., H, W, C), in bands of up to `band_bytes`."""

    def __init__(self, job: Job, source: da.Array, band_bytes: int) -> None:
        self._job = job
        self._source = source
        self._band_bytes = band_bytes
        self._plan = job.outline()
        self._values = self._plan.values()
        self._token = tokenize(job, source.name, source.chunks, band_bytes)
        self._edges = [_edges(sizes) for sizes in source.chunks]
        self._frames: list[_Frame] = list(np.ndindex(source.shape[:-3]))
        self._tasks: dict[Key, GraphNode] = {}
        self._tables: dict[tuple[_Frame, int], _Table] = {}
        self._rereader: Rereader | None = None
        #: The keys under which the present pass reads the source's chunks, where they differ.
        self._renamed: dict[Key, Key] = {}

    def build(self) -> da.Array:
        last = self._plan.pass_count() - 1
        for index in range(last):
            self._add_table_pass(index)
        bands = self._begin_pass(last)
        name = f"pixlane-{self._token}"
        for frame, (number, band) in itertools.product(self._frames, enumerate(bands)):
            key = (name, *frame, number, 0, 0)
            arguments = self._job, last, band, self._sources(frame, last, band), self._source.ndim
            self._tasks[key] = Task(key, _worker.filter_band, *arguments)

        graph = HighLevelGraph.from_collections(name, self._tasks, dependencies=[self._source])
        if self._rereader is not None:
            graph.dependencies[name] |= self._rereader.shared_layers
        (result,) = self._plan.writes(last, *bands[0])
        (_, width, channels), dtype = self._values[result]
        frames = [(1,) * count for count in self._source.shape[:-3]]
        heights = tuple(end - begin for begin, end in bands)
        return da.Array(graph, name, (*frames, heights, (width,), (channels,)), dtype=dtype)

    def _add(self, prefix: str, function: Callable[..., object], *arguments: object) -> Key:
        key = (f"{prefix}-{self._token}", len(self._tasks))
        self._tasks[key] = Task(key, function, *arguments)
        return key

    def _begin_pass(self, index: int) -> list[Rows]:
        """Cuts a pass into bands, and has it read the source anew if an earlier one has read it."""
        rows = self._plan.rows(index)
        middle = (rows // 2, rows // 2 + 1)
        reads = self._plan.reads(index, *middle)
        values = [*reads, *self._plan.writes(index, *middle)]
        largest = max(
            math.prod(shape) * np.dtype(dtype).itemsize
            for shape, dtype in (self._values[value] for value in values)
        )
        most = max(1, self._band_bytes * rows // largest)
        if _FRAME not in reads:
            return list(itertools.pairwise(_band_edges([0, rows], 1, most)))
        if self._tables:
            self._reread_after_tables(index)
        # Bands no thinner than their halo do at most twice the work of a whole frame.
        halo = sum(end - begin for begin, end in reads[_FRAME]) - 1
        height = self._source.shape[-3]
        edges = sorted({edge * rows // height for edge in self._edges[-3]})
        return list(itertools.pairwise(_band_edges(edges, halo * rows // height, most)))

    def _reread_after_tables(self, index: int) -> None:
        if self._rereader is None:
            self._rereader = Rereader(
                self._source, lambda key: key_split(key) in (_TABLES, _BARRIER)
            )
        keys = dict.fromkeys(key for table in self._tables.values() for key in table.keys.values())
        # A cluster paces the reading of chunks only if they wait for a small group of tasks.
        barrier = f"{_BARRIER}-{tokenize(self._token, index)}"
        self._tasks[barrier] = Task(barrier, _nothing, List(*map(TaskRef, keys)))
        self._renamed = self._rereader.copy_into(self._tasks, barrier)

    def _add_table_pass(self, index: int) -> None:
        bands = self._begin_pass(index)
        for frame in self._frames:
            parts: dict[Rows, list[Key]] = defaultdict(list)
            for band in bands:
                written = self._plan.writes(index, *band)
                [span] = next(iter(written.values()))  # All targets are cut alike.
                arguments = self._job, index, band, self._sources(frame, index, band)
                parts[span].append(self._add(_TABLES, _worker.run_band, *arguments))
            keys = {span: self._sum(each) for span, each in parts.items()}
            for target, value in enumerate(written):
                self._tables[frame, value] = _Table(target, keys)

    def _sum(self, keys: list[Key]) -> Key:
        while len(keys) > 1:
            groups = [keys[first : first + _FAN_IN] for first in range(0, len(keys), _FAN_IN)]
            keys = [
                self._add(_TABLES, _worker.add_counts, List(*map(TaskRef, group)))
                for group in groups
            ]
        return keys[0]

    def _sources(self, frame: _Frame, index: int, band: Rows) -> List:
        return List(
            *(
                self._frame_rows(frame, runs)
                if value == _FRAME
                else self._table_rows(self._tables[frame, value], runs)
                for value, runs in self._plan.reads(index, *band).items()
            )
        )

    @staticmethod
    def _table_rows(table: _Table, runs: list[Rows]) -> Task:
        def gather(run: Rows) -> Task:
            spans = [
                (top, bottom) for top, bottom in table.keys if top < run[1] and bottom > run[0]
            ]
            parts = List(*(TaskRef(table.keys[span]) for span in spans))
            return Task(None, _worker.table_rows, run, table.target, spans, parts)

        if len(runs) == 1:
            return gather(runs[0])
        return Task(None, np.concatenate, List(*map(gather, runs)))

    def _frame_rows(self, frame: _Frame, runs: list[Rows]) -> Task:
        """Joins the runs. Each piece is cut by a task of its own, so that only it need travel."""
        blocks, within = [], []
        for edges, position in zip(self._edges, frame, strict=False):
            [(block, part)] = _overlaps(edges, position, position + 1)
            blocks.append(block)
            within.append(part.start)

        def piece(y: int, x: int, c: int, rows: slice) -> TaskRef:
            key: Key = (self._source.name, *blocks, y, x, c)
            chunk = TaskRef(self._renamed.get(key, key))
            return TaskRef(self._add("pixlane-rows", getitem, chunk, (*within, rows)))

        across, deep = map(range, self._source.numblocks[-2:])
        grid = [
            List(*(List(*(piece(y, x, c, rows) for c in deep)) for x in across))
            for run in runs
            for y, rows in _overlaps(self._edges[-3], *run)
        ]
        return Task(None, np.block, List(*grid))
