"""A function for each stage that the library declares. tools/write_stubs.py writes their stubs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from numbers import Real
from os import PathLike
from typing import Any, Literal

import numpy as np

from . import _core, _gpu
from ._arrays import ArrayT, apply, on_host
from ._parameters import DECLARATIONS, matrix_of, python_name
from ._signatures import docstring_of, signature_of

# Compiled for each stage, because forwarding **keywords would take longer than a small image does.
_SOURCE = """
from __future__ import annotations
def {function}{signature}:
    key = ({name!r}, device, reproducible, {values})
    {operand_case}
    try:
        pipeline = remembered(*key)
    except TypeError:
        pipeline = None
    if pipeline is not None and out is None and type_of(image) is ndarray:
        return pipeline.run(image, None, axes, alpha)
    return apply(pipeline or build(*key), image, out, axes, alpha)
"""
_OPERAND_CASE = """if with_ is not None and not isinstance(with_, Real):
        return apply_with_operand(key, with_, image, out, axes, alpha)"""


def _build_pipeline(name: str, device: str, reproducible: bool, *values: object) -> _core.Pipeline:
    stage = DECLARATIONS[name]
    if not isinstance(device, str):
        raise TypeError(f'device must be text such as "cuda:0", not {type(device).__name__}')
    named = {each.name: value for each, value in zip(stage.parameters, values, strict=True)}
    return _core.Pipeline(
        [stage.describe(named)], device, reproducible=bool(reproducible), forgets=True
    )


def _apply_with_operand(
    key: tuple[Any, ...], operand: Any, image: Any, out: Any, axes: str | None, alpha: bool
) -> Any:
    """An image as the operand is read where it is, by a pipeline that serves this call alone."""
    given = operand
    if not isinstance(operand, (str, PathLike)):
        is_planar = isinstance(axes, str) and 0 <= axes.find("C") < axes.find("W")
        given = _gpu.export_ready(operand, is_planar) if _gpu.holds(operand) else on_host(operand)
        if isinstance(given, np.ndarray):
            given = np.moveaxis(given, 0, 2) if is_planar and given.ndim == 3 else given
            is_out = out is not None and not _gpu.holds(out) and np.may_share_memory(given, out)
            given = given.copy() if is_out else given
    values = (given if each is operand else each for each in key)
    return apply(_build_pipeline(*values), image, out, axes, alpha)  # type: ignore[arg-type]


# Each keeps its plans and working memory. A value that cannot be hashed raises TypeError here.
_remembered_pipeline = lru_cache(maxsize=32)(_build_pipeline)

_NAMESPACE: dict[str, Any] = {
    "__name__": "pixlane",
    "apply": apply,
    "build": _build_pipeline,
    "remembered": _remembered_pipeline,
    "matrix_of": matrix_of,
    "ndarray": np.ndarray,
    "type_of": type,
    "Real": Real,
    "apply_with_operand": _apply_with_operand,
    # For typing.get_type_hints.
    **{"ArrayT": ArrayT, "Literal": Literal, "PathLike": PathLike, "Sequence": Sequence},
    **{"ArrayLike": Any, "DTypeLike": Any},
}


def _make_function(name: str) -> Callable[..., Any]:
    stage = _BY_FUNCTION[name]
    values = "".join(
        f"None if {each.name} is None else matrix_of({each.name}, {each.name!r}), "
        if each.is_matrix
        else f"{each.name}, "
        for each in stage.parameters
    )
    source = _SOURCE.format(
        function=name,
        signature=signature_of(stage),
        name=stage.name,
        values=values,
        operand_case=_OPERAND_CASE if any(each.is_operand for each in stage.parameters) else "",
    )
    defined: dict[str, Callable[..., Any]] = {}
    exec(compile(source, f"<pixlane.{name}>", "exec"), _NAMESPACE, defined)
    function = defined[name]
    function.__doc__ = docstring_of(stage)
    return function


_BY_FUNCTION = {python_name(name): stage for name, stage in DECLARATIONS.items()}
__all__ = list(_BY_FUNCTION)


def __getattr__(name: str) -> Callable[..., Any]:
    """Functions are made on first use: compiling them all would double the time of the import."""
    if name not in _BY_FUNCTION:
        raise AttributeError(f"module 'pixlane' has no attribute {name!r}")
    return _make_function(name)
