"""The stages around the filters, against OpenCV and NumPy."""

import cv2
import numpy as np
import pytest

import pixlane

DTYPES = ["uint8", "uint16", "int16", "float32"]


def assert_close(actual, wanted, tolerance=0):
    assert (actual.shape, actual.dtype) == (wanted.shape, wanted.dtype)
    assert np.abs(actual.astype(float) - wanted).max() <= tolerance


@pytest.fixture(autouse=True)
def without_ipp():
    cv2.ipp.setUseIPP(False)


@pytest.mark.parametrize("dtype", DTYPES)
def test_median_and_moves_equal_opencv(noise, dtype):
    for image in (noise((23, 70), dtype), noise((9, 14, 3), dtype)):
        for ksize in (3, 5):
            assert_close(pixlane.median(image, ksize), cv2.medianBlur(image, ksize))
        for direction, code in [("horizontal", 1), ("vertical", 0), ("both", -1)]:
            assert_close(pixlane.flip(image, direction), cv2.flip(image, code))
        for angle in (0, 90, 180, 270, -90):
            assert_close(pixlane.rotate(image, angle), np.rot90(image, -angle // 90))
        assert_close(pixlane.crop(image, x=2, y=3, width=5), image[3:, 2:7])
        for border, code in [("constant", 0), ("replicate", 1), ("wrap", 3), ("reflect101", 4)]:
            padded = pixlane.pad(image, top=1, bottom=30, left=3, border=border, value=9)
            assert_close(padded, cv2.copyMakeBorder(image, 1, 30, 3, 0, code, value=(9,) * 4))


@pytest.mark.parametrize("size", [(40, 25), (33, 17), (20, 50), (7, 3), (160, 100), (97, 61)])
def test_resize_equals_opencv(noise, size):
    for dtype, tolerance in [("uint8", 1), ("uint16", 1), ("float32", 1e-5)]:
        image = noise((50, 80, 3), dtype)
        for name, code in [("bilinear", cv2.INTER_LINEAR), ("area", cv2.INTER_AREA)]:
            wanted = cv2.resize(image, size, interpolation=code)
            assert_close(pixlane.resize(image, size, interpolation=name), wanted, tolerance)
        wanted = cv2.resize(image, size, interpolation=cv2.INTER_NEAREST)
        assert_close(pixlane.resize(image, size, interpolation="nearest"), wanted)


def test_antialiased_resize_weighs_a_triangle_as_wide_as_the_step():
    impulse = np.zeros((1, 16), np.float32)
    impulse[0, 6] = 16
    assert_close(
        pixlane.resize(impulse, (4, 1), interpolation="antialiased"),
        np.float32([[0, 3.5, 0.5, 0]]),
        1e-6,
    )
    assert pixlane.resize(np.zeros((30, 40), np.uint8), width=20).shape == (15, 20)


def test_color_equals_opencv(noise):
    image = noise((20, 30, 3))
    assert_close(pixlane.color(image, "gray"), cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))
    gray = pixlane.color(image, "gray", from_="bgr")
    assert_close(gray, cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))
    assert_close(pixlane.color(image, "bgra"), cv2.cvtColor(image, cv2.COLOR_RGB2BGRA))
    assert_close(pixlane.color(gray, "rgb"), cv2.cvtColor(gray, cv2.COLOR_GRAY2RGB))
    wanted = cv2.cvtColor(image, cv2.COLOR_RGB2YCrCb)[..., [0, 2, 1]]
    assert_close(pixlane.color(image, "yuv", range="full"), wanted, 1)
    blocks = image.repeat(2, 0).repeat(2, 1)
    i420 = cv2.cvtColor(blocks, cv2.COLOR_RGB2YUV_I420)
    yuv = np.dstack([i420[:40], *i420[40:].reshape(2, 20, 30).repeat(2, 1).repeat(2, 2)])
    assert_close(pixlane.Pipeline("color:to=nv12 color:to=yuv")(blocks), yuv, 1)
    wanted = cv2.cvtColor(i420, cv2.COLOR_YUV2RGB_I420)
    assert_close(pixlane.color(yuv, "rgb", from_="yuv"), wanted, 1)
    for planes in ("yuv420", "nv12", "yuv422 color:to=nv12 color:to=yuv444"):
        assert_close(pixlane.Pipeline(f"color:to={planes} color:to=rgb")(blocks), blocks, 2)
    with pytest.raises(pixlane.UnsupportedError, match="an array cannot hold"):
        pixlane.color(image, "nv12")


@pytest.mark.parametrize(
    ("matrix", "red"),
    [("bt601", (81, 90, 240)), ("bt709", (63, 102, 240)), ("bt2020", (74, 97, 240))],
)
def test_the_standards_red_and_round_trips(noise, matrix, red):
    assert pixlane.color(np.uint8([[(255, 0, 0)]]), "yuv", matrix=matrix).tolist() == [[list(red)]]
    image = noise((9, 9, 3), "float32")
    for limits in ("full", "limited"):
        yuv = pixlane.color(image, "yuv", matrix=matrix, range=limits)
        assert_close(
            pixlane.color(yuv, "rgb", from_="yuv", matrix=matrix, range=limits), image, 1e-5
        )


def test_tones_equal_opencv(noise):
    image, table = noise((20, 30, 3)), noise((256, 1, 3))
    assert_close(pixlane.lut(image, table), cv2.LUT(image, table))
    assert_close(pixlane.lut(image, table[:, 0, 0]), cv2.LUT(image, table[:, 0, 0].copy()))
    for code, name in enumerate(["binary", "binary_inv", "trunc", "tozero", "tozero_inv"]):
        for each, thresh in [(image, 99.7), (noise((9, 9), "float32"), 0.5)]:
            wanted = cv2.threshold(each, thresh, 200, code)[1]
            assert_close(pixlane.threshold(each, thresh, maxval=200, type=name), wanted)
    gray = np.arange(256, dtype=np.uint8)[None]
    for name in ["viridis", "magma", "inferno", "plasma", "cividis", "turbo", "jet", "hot"]:
        wanted = cv2.applyColorMap(gray, getattr(cv2, f"COLORMAP_{name.upper()}"))[..., ::-1]
        for each in (gray, gray * np.uint16(257), np.float32((gray + 0.5) / 256)):
            assert_close(pixlane.colormap(each, name), wanted, 5 if name in ("jet", "hot") else 0)


def test_gamma_and_convert_equal_numpy(noise):
    image, floats = noise((20, 30, 3)), noise((20, 30), "float32")
    assert_close(pixlane.gamma(image, 0.5), np.uint8(np.rint(255 * (image / 255) ** 0.5)))
    assert_close(pixlane.gamma(floats, 2.2), np.float32(floats.astype(float) ** 2.2), 3e-7)
    assert_close(pixlane.convert(image, "float32"), np.float32(image))
    wanted = np.float32(image * [1 / 255, 2, -1] + [0, 0.5, 3])
    options = {"scale": (1 / 255, 2, -1), "offset": [0, 0.5, 3], "layout": "planar"}
    assert_close(pixlane.convert(image, "float32", **options), wanted.transpose(2, 0, 1), 1e-6)
    assert_close(pixlane.convert(image.transpose(2, 0, 1), layout="interleaved", axes="CHW"), image)
    opaque = pixlane.convert(np.uint8([[(9, 255)]]), "uint16", scale=2, alpha=True)
    assert opaque.tolist() == [[[18, 65535]]]


@pytest.mark.parametrize("dtype", DTYPES)
def test_arithmetic_equals_opencv(noise, dtype):
    a, b = noise((20, 30, 3), dtype), noise((20, 30, 3), dtype)
    tolerance = 1e-6 if dtype == "float32" else 1
    b[0, 0] = 1 if dtype == "float32" else 0
    assert_close(pixlane.add(a, b), cv2.add(a, b))
    assert_close(pixlane.subtract(a, b[..., 0]), cv2.subtract(a, b[..., [0, 0, 0]].copy()))
    assert_close(pixlane.multiply(a, b, scale=1e-5), cv2.multiply(a, b, scale=1e-5), tolerance)
    assert np.allclose(pixlane.divide(a, b, scale=9), cv2.divide(a, b, scale=9), atol=tolerance)
    assert_close(
        pixlane.blend(a, with_=b, weight=0.3), cv2.addWeighted(a, 0.7, b, 0.3, 0), tolerance
    )
    assert_close(pixlane.add(a, 5), cv2.add(a, (5, 5, 5, 0)))
    wanted = cv2.addWeighted(a, 1.5, pixlane.gaussian(a, 1), -0.5, 0)
    assert_close(pixlane.unsharp(a, 1, amount=0.5), wanted, tolerance)
    wanted = cv2.subtract(a, b)
    assert_close(pixlane.subtract(a, b, out=b), wanted)


def stretched(image, low, high, white):
    finite = image[np.isfinite(image)]
    low, high = np.percentile(finite, [low, high], method="nearest").astype(float)
    return np.clip((image - low) * white / (high - low), 0, white)


@pytest.mark.parametrize("dtype", DTYPES)
def test_stretch_finds_numpys_percentiles(noise, device, dtype):
    stack = noise((3, 31, 47, 3), dtype)
    if dtype == "float32":
        stack = np.float32(stack - 0.3) * np.float32([1, 1e-3, 9])[:, None, None, None]
        stack[1] += 1000
        stack[0, 0, 0] = np.inf
    options = {"low": 2, "high": 97.3, "dtype": "uint16", "device": device}
    for frame in stack:
        wanted = np.uint16(np.rint(stretched(frame, 2, 97.3, 65535)))
        assert_close(pixlane.stretch(frame, **options), wanted, 1)
    wanted = np.uint16(np.rint(stretched(stack, 2, 97.3, 65535)))
    assert_close(pixlane.stretch(stack, over="stack", **options), wanted, 1)
