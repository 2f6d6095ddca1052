"""Filters and histograms for Dask arrays, which may be larger than any one machine's memory."""

try:
    import dask.array  # noqa: F401
except ImportError as error:
    raise ImportError(
        "pixlane.dask needs Dask; install it with: pip install 'pixlane[dask]'"
    ) from error

from ._apply import apply
from ._histogram import histogram

__all__ = ["apply", "histogram"]
