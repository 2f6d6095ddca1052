"""OpenCV's filters under OpenCV's names: `import pixlane.cv2 as cv2`.

Arguments, result shapes and dtypes are those of OpenCV 5. A name or an argument that is not covered
raises an error that says so. docs/opencv.md lists the differences.
"""

from typing import TYPE_CHECKING

from pixlane import Error

from ._constants import *  # noqa: F403
from ._filters import GaussianBlur as GaussianBlur
from ._filters import Laplacian as Laplacian
from ._filters import Scharr as Scharr
from ._filters import Sobel as Sobel
from ._filters import bilateralFilter as bilateralFilter
from ._filters import blur as blur
from ._filters import boxFilter as boxFilter
from ._filters import filter2D as filter2D
from ._filters import sepFilter2D as sepFilter2D
from ._histograms import CLAHE as CLAHE
from ._histograms import calcHist as calcHist
from ._histograms import createCLAHE as createCLAHE
from ._histograms import equalizeHist as equalizeHist

error = Error

if not TYPE_CHECKING:  # A type checker would take this to mean that every name exists.

    def __getattr__(name: str) -> object:
        raise AttributeError(f"pixlane.cv2 does not cover {name}; take it from OpenCV's own cv2")
