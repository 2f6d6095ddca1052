"""Keeps GPU arrays alive until the work that was queued on them is done.

CuPy and PyTorch reuse a dropped array's memory at once on the stream that allocated it, which need
not be the stream that our work is on.
"""

from __future__ import annotations

import os
import threading
import time

from . import _core
from ._errors import Error

_POLL_SECONDS = 0.005


def _is_over(call: _core.GpuCall) -> bool:
    try:
        return call.is_done()
    except Error:
        return True  # A failed GPU runs nothing more, and the caller's next use of it says why.


class _Keeper:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._calls: list[_core.GpuCall] = []
        self._is_watched = False

    def keep(self, call: _core.GpuCall) -> None:
        with self._lock:
            # So that a loop reuses its memory without waiting for the watcher.
            over = self._calls.pop(0) if self._calls and _is_over(self._calls[0]) else None
            self._calls.append(call)
            is_watched, self._is_watched = self._is_watched, True
        del over  # An array's deleter may run any code, so not under the lock.
        if not is_watched:
            threading.Thread(target=self._watch, name="pixlane-gpu-arrays", daemon=True).start()

    def _watch(self) -> None:
        """Ends when nothing is left to wait for."""
        is_watched = True
        while is_watched:
            time.sleep(_POLL_SECONDS)
            with self._lock:
                before = self._calls
                self._calls = [call for call in before if not _is_over(call)]
                is_watched = self._is_watched = bool(self._calls)
            del before


# A forked child must not touch CUDA, so it leaves its parent's calls alone and starts a new keeper.
_keepers = [_Keeper()]
os.register_at_fork(after_in_child=lambda: _keepers.append(_Keeper()))


def keep_until_done(call: _core.GpuCall) -> None:
    _keepers[-1].keep(call)
