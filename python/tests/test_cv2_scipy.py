"""The SciPy column of docs/opencv.md. The calls are read from its table."""

import re
from pathlib import Path

import numpy as np
import pytest

import pixlane

ndimage = pytest.importorskip("scipy.ndimage")
signal = pytest.importorskip("scipy.signal")

PAGE = (Path(__file__).parents[2] / "docs" / "opencv.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| `((?:ndimage|signal)\.[^`]+)` \| `([^`]+)` \|", PAGE, re.MULTILINE)


def test_every_scipy_row_is_found():
    assert len(ROWS) == len(re.findall(r"^\| `(?:ndimage|signal)", PAGE, re.MULTILINE)) > 0


@pytest.mark.parametrize(("theirs", "ours"), ROWS)
def test_a_row_gives_scipys_result(theirs, ours):
    random = np.random.default_rng(1)
    names = {"ndimage": ndimage, "signal": signal, "pixlane": pixlane, "w": 4, "h": 7}
    names.update(a=random.random((23, 31), "float32"), k=random.random((4, 5)), v=random.random(4))
    names.update(sx=1.5, sy=2.0)
    np.testing.assert_allclose(eval(ours, names), eval(theirs, names), rtol=0, atol=1e-5)
