"""A second reading of an array, which lets Dask forget the first.

If two passes used the same chunks, Dask would keep every one of them from the first pass until the
second. dask.graph_manipulation.bind has this purpose, but it does not follow the references inside
Task objects, which rechunking and slicing make, and it copies data that is already in memory.
"""

from __future__ import annotations

from collections.abc import Callable

import dask.array as da
from dask._task_spec import Alias, convert_legacy_graph
from dask.base import clone_key
from dask.core import flatten
from dask.task_spec import DataNode, GraphNode, Task, TaskRef
from dask.typing import Key


def _after(value: object, _barrier: None) -> object:
    return value


class Rereader:
    """Copies the tasks that make `array`, up to the keys that `is_small` and to data in memory."""

    def __init__(self, array: da.Array, is_small: Callable[[Key], bool]) -> None:
        self._all: dict[Key, GraphNode] = convert_legacy_graph(dict(array.dask))
        self._is_small = is_small
        self._repeated: dict[Key, GraphNode] = {}
        shared: set[Key] = set()
        pending: list[Key] = list(flatten(array.__dask_keys__()))
        while pending:
            key = pending.pop()
            if key in self._repeated or key in shared:
                continue
            if self._is_repeated(key):
                self._repeated[key] = self._all[key]
                pending.extend(self._all[key].dependencies)
            else:
                shared.add(key)
        #: The layers of the array's graph that the copies refer to.
        self.shared_layers = {
            name
            for name, layer in array.dask.layers.items()
            if not shared.isdisjoint(layer.get_output_keys())
        }

    def _is_repeated(self, key: Key) -> bool:
        node = self._all.get(key)
        if isinstance(node, Alias):
            return node.target != key and self._is_repeated(node.target)
        if node is None or type(node) is not Task or self._is_small(key):
            return False
        # A special task, such as the barrier of a peer-to-peer rechunk, hands out its data once.
        inputs = (self._all.get(dependency) for dependency in node.dependencies)
        return all(each is None or type(each) in (Task, Alias, DataNode) for each in inputs)

    def copy_into(self, tasks: dict[Key, GraphNode], barrier: Key) -> dict[Key, Key]:
        """Adds copies that start only after `barrier`, and returns their keys by the old ones."""
        renamed: dict[Key, Key] = {key: clone_key(key, barrier) for key in self._repeated}
        for key, node in self._repeated.items():
            inputs = {old: renamed[old] for old in node.dependencies if old in renamed}
            copy = node.substitute(inputs, key=renamed[key])
            if not inputs:
                copy = Task(renamed[key], _after, copy, TaskRef(barrier))
            tasks[renamed[key]] = copy
        return renamed
