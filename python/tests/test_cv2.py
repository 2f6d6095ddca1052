"""pixlane.cv2's conventions: signatures, shapes, `dst` and errors."""

import inspect
import re

import numpy as np
import pytest

import pixlane.cv2 as ours

cv2 = pytest.importorskip("cv2")
cv2.ipp.setUseIPP(False)

needs_opencv_5 = pytest.mark.skipif(
    int(cv2.__version__.split(".")[0]) < 5, reason="older versions have no arrays of one axis"
)
COLOUR = np.random.default_rng(1).integers(0, 256, (20, 30, 3), dtype="uint8")
GRAY = COLOUR[:, :, 0].copy()
FUNCTIONS = [name for name, value in vars(ours).items() if inspect.isfunction(value)]


def assert_same(result, expected):
    np.testing.assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if not name.startswith("_")])
def test_arguments_have_opencvs_names_and_order(name):
    declared = getattr(cv2, name).__doc__.partition("(")[2].partition(")")[0]
    parameters = inspect.signature(getattr(ours, name)).parameters
    required = [key for key, each in parameters.items() if each.default is each.empty]
    assert list(parameters) == re.findall(r"\w+", declared)
    assert required == re.findall(r"\w+", declared.partition("[")[0])


def test_constants_have_opencvs_values():
    constants = {name: value for name, value in vars(ours).items() if type(value) is int}
    assert {"BORDER_DEFAULT", "CV_64F", "ALGO_HINT_APPROX"} < constants.keys()
    assert constants == {name: getattr(cv2, name) for name in constants}


@needs_opencv_5
@pytest.mark.parametrize(
    "call",
    [
        lambda cv: cv.blur(GRAY[0], (3, 1)),
        lambda cv: cv.filter2D(GRAY, -1, np.array([1.0, -2, 2])),
        lambda cv: cv.calcHist([GRAY], [0], None, [256], [0, 256]),
        lambda cv: cv.calcHist([GRAY], None, None, [8], None),
        lambda cv: cv.calcHist([GRAY[0]], [0], None, [1], []),
    ],
)
def test_arrays_of_one_axis(call):
    assert_same(call(ours), call(cv2))


@pytest.mark.parametrize(
    "call",
    [
        lambda cv: cv.GaussianBlur(COLOUR, None, 1.5),
        lambda cv: cv.GaussianBlur(COLOUR, [-1, 5], sigmaX=np.float32(2)),
        lambda cv: cv.GaussianBlur(COLOUR, np.array([3, 5]), 0, hint=cv.ALGO_HINT_ACCURATE),
        lambda cv: cv.blur(COLOUR[2:9, 3:], (3, 3), borderType=cv.BORDER_REFLECT | 16),
        lambda cv: cv.boxFilter(GRAY, cv.CV_16U, (3, 3), normalize=0),
        lambda cv: cv.filter2D(COLOUR, -1, np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]])),
        lambda cv: cv.Sobel(src=GRAY, ddepth=cv.CV_64F, dx=1, dy=0, ksize=5),
        lambda cv: cv.Laplacian(GRAY, cv.CV_64F),
        lambda cv: cv.createCLAHE().apply(GRAY),
    ],
)
def test_usual_ways_to_call(call):
    assert_same(call(ours), call(cv2))


@pytest.mark.parametrize("ddepth", [-1, ours.CV_16S, ours.CV_64F])
@pytest.mark.parametrize("dtype", ["uint8", "int16", "float64"])
@pytest.mark.parametrize("shape", [(20, 30), (20, 30, 1), (20, 30, 3), (2, 3)])
def test_dst_is_filled_if_it_fits_and_otherwise_left_alone(ddepth, dtype, shape):
    dst, opencv_dst = np.ones(shape, dtype), np.ones(shape, dtype)
    result = ours.Sobel(GRAY, ddepth, 1, 0, dst)
    expected = cv2.Sobel(GRAY, ddepth, 1, 0, opencv_dst)
    assert (result is dst) == (expected is opencv_dst)
    assert_same(result, expected)
    assert_same(dst, opencv_dst)


def test_dst_may_be_the_source_or_a_strided_view():
    image = COLOUR.copy()
    ours.bilateralFilter(image, 5, 40, 2, dst=image)
    assert_same(image, ours.bilateralFilter(COLOUR, 5, 40, 2))
    ours.blur(GRAY, (3, 3), dst=image[:, :, 1])
    assert_same(image[:, :, 1], cv2.blur(GRAY, (3, 3)))


@pytest.mark.parametrize("accumulate", [False, True])
@pytest.mark.parametrize("sizes", [[8], [8, 4]])
def test_calc_hist_fills_or_adds_to_hist(accumulate, sizes):
    arguments = [COLOUR], [2, 0][: len(sizes)], None, sizes, [0, 256] * len(sizes)
    hist, opencv_hist = ours.calcHist(*arguments), cv2.calcHist(*arguments)
    assert ours.calcHist(*arguments, hist, accumulate) is hist
    assert_same(hist, cv2.calcHist(*arguments, opencv_hist, accumulate).reshape(sizes))
    assert hist.sum() == GRAY.size * (1 + accumulate)


def test_clahe_remembers_its_settings():
    pair = ours.createCLAHE(), cv2.createCLAHE()
    assert len({(each.getClipLimit(), each.getTilesGridSize()) for each in pair}) == 1
    for each in pair:
        each.setClipLimit(3)
        each.setTilesGridSize([2, 5])
        each.collectGarbage()
        assert (each.getClipLimit(), each.getTilesGridSize()) == (3.0, (2, 5))
    assert_same(pair[0].apply(GRAY), pair[1].apply(GRAY))


def test_deliberate_differences():
    row = np.array([[100, 100, 101, 255, 255]], "uint8")
    assert ours.blur(row, (2, 1)).tolist() == [[100, 100, 101, 178, 255]]
    with_nan = np.array([[np.nan, 0.75]], "float32")
    assert ours.calcHist([with_nan], [0], None, [2], [0, 1]).tolist() == [0, 1]
    assert ours.calcHist([with_nan], [0, 0], None, [1, 2], [0, 1] * 2).tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("what", "call"),
    [
        ("float64 images", lambda: ours.GaussianBlur(GRAY / 255, (3, 3), 0)),
        ("int32 images", lambda: ours.blur(GRAY.astype("int32"), (3, 3))),
        ("a NoneType", lambda: ours.blur(None, (3, 3))),
        ("images with 4 axes", lambda: ours.blur(COLOUR[None], (3, 3))),
        ("ddepth=4", lambda: ours.boxFilter(GRAY, ours.CV_32S, (3, 3))),
        ("borderType=5", lambda: ours.Laplacian(GRAY, -1, borderType=ours.BORDER_TRANSPARENT)),
        ("hint=7", lambda: ours.GaussianBlur(GRAY, (3, 3), 0, hint=7)),
        ("bilateralFilter on 6", lambda: ours.bilateralFilter(np.tile(COLOUR, 2), 3, 9, 9)),
        ("equalizeHist on 3", lambda: ours.equalizeHist(COLOUR)),
        ("CLAHE on 3", lambda: ours.createCLAHE().apply(COLOUR)),
        ("CLAHE's bit shift", lambda: ours.createCLAHE().setBitShift(4)),
        ("a bare array", lambda: ours.calcHist(GRAY, [0], None, [8], [0, 256])),
    ],
)
def test_what_is_not_covered_says_so(what, call):
    with pytest.raises(ours.error, match=f"pixlane.cv2 does not cover {what}"):
        call()


def test_other_names_say_that_they_are_not_covered():
    assert not hasattr(ours, "resize")
    with pytest.raises(AttributeError, match=r"pixlane\.cv2 does not cover imread"):
        ours.imread("photo.png")


@pytest.mark.parametrize(
    ("cause", "call"),
    [
        ("ksize must be odd", lambda cv: cv.GaussianBlur(GRAY, (4, 4), 0)),
        ("give sigma or ksize", lambda cv: cv.GaussianBlur(GRAY, (0, 0), 0)),
        (r"ksize must be \(x, y\)", lambda cv: cv.blur(GRAY, 3)),
        ("anchor_x", lambda cv: cv.blur(GRAY, (3, 3), anchor=(3, 0))),
        ("give dx or dy", lambda cv: cv.Sobel(GRAY, -1, 0, 0)),
        ("one row or one column", lambda cv: cv.sepFilter2D(GRAY, -1, np.eye(2), np.eye(2))),
        ("no channel 3", lambda cv: cv.calcHist([COLOUR], [3], None, [8], [0, 256])),
        ("two ranges", lambda cv: cv.calcHist([COLOUR], [0, 1], None, [8, 8], [0, 256])),
        ("from 9 to 9", lambda cv: cv.calcHist([GRAY], [0], None, [8], [9, 9])),
        ("mask", lambda cv: cv.calcHist([GRAY], [0], GRAY[1:], [8], [0, 256])),
        ("mask", lambda cv: cv.calcHist([GRAY], [0, 0], GRAY[1:], [8, 8], [0, 256] * 2)),
    ],
)
def test_mistakes_raise_error_as_in_opencv(cause, call):
    with pytest.raises(cv2.error):
        call(cv2)
    with pytest.raises(ours.error, match=cause):
        call(ours)


@pytest.mark.parametrize(
    "call",
    [
        lambda cv: cv.GaussianBlur(COLOUR, (5, 5), 0, cv.BORDER_DEFAULT),
        lambda cv: cv.GaussianBlur(COLOUR, (5, 5), 1, 1.5),
        lambda cv: cv.Sobel(GRAY, cv.CV_64F, 1, 0, 5),
        lambda cv: cv.equalizeHist(GRAY, (0, 0)),
        lambda cv: cv.filter2D(GRAY, cv.CV_16S, (1, 2, -4)),
        lambda cv: cv.filter2D(GRAY, cv.CV_16S, np.arange(6.0).reshape(2, 3, 1)),
        lambda cv: cv.calcHist([GRAY], [0], np.array([]), [256], [0, 256]).ravel(),
        lambda cv: cv.calcHist([COLOUR], [0, 1], None, list(np.uint8([255, 4])), [0, 256] * 2),
    ],
)
def test_loose_arguments_mean_what_they_do_in_opencv(call):
    assert_same(call(ours), call(cv2))
