"""Writes python/pixlane/_stages.pyi from the stages that the built package declares.

Usage: PYTHONPATH=build/release/python write_stubs.py
"""

import subprocess
import sys
import textwrap

from sources import ROOT

from pixlane._parameters import DECLARATIONS, python_name
from pixlane._signatures import docstring_of, signature_of

STUB = ROOT / "python/pixlane/_stages.pyi"
HEAD = """# Written by tools/write_stubs.py from the stages' declarations.
# ruff: noqa: E501

from collections.abc import Sequence
from os import PathLike
from typing import Literal

from numpy.typing import ArrayLike, DTypeLike

from ._arrays import ArrayT

"""


def stub_text() -> str:
    text = f"{HEAD}__all__ = {sorted(map(python_name, DECLARATIONS))}\n"
    for name, stage in DECLARATIONS.items():
        docstring = textwrap.indent(f'"""{docstring_of(stage)}\n"""', "    ")
        text += f"def {python_name(name)}{signature_of(stage)}:\n{docstring}\n"
    formatter = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(STUB)]
    return subprocess.check_output(formatter, input=text, text=True, cwd=ROOT)


if __name__ == "__main__":
    STUB.write_text(stub_text())
