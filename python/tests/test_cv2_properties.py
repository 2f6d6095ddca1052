"""pixlane.cv2 against OpenCV itself, on seeded random calls. PIXLANE_TEST_SEED changes them."""

import os
import random

import numpy as np
import pytest

import pixlane.cv2 as ours

cv2 = pytest.importorskip("cv2")
cv2.ipp.setUseIPP(False)  # IPP rounds differently, and not alike on every processor.

SEED = int(os.environ.get("PIXLANE_TEST_SEED", "1"))
TYPES = ["uint8", "uint8", "uint16", "int16", "float32"]
BORDERS = [cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT, cv2.BORDER_REFLECT_101]
DEPTHS = {
    "uint8": [-1, -1, cv2.CV_16S, cv2.CV_32F, cv2.CV_64F],
    "uint16": [-1, cv2.CV_32F, cv2.CV_64F],
    "int16": [-1, cv2.CV_32F, cv2.CV_64F],
    "float32": [-1, cv2.CV_32F],
}


class Draw(random.Random):
    """Random arguments."""

    def image(self, types=TYPES, channels=(0, 0, 1, 2, 3, 3, 4, 6), size=None):
        """With 0 channels it has no such axis. Some are views with odd strides."""
        dtype = np.dtype(self.choice(types))
        shape = size or tuple(self.randint(1, self.choice([4, 40, 90])) for _ in "yx")
        count = self.choice(channels)
        values = np.random.default_rng(self.getrandbits(32)).random(shape + (count,) * (count > 0))
        values = self.choice([values, values, values.round(), 0.4 + values / 10])
        if dtype.kind != "f":
            values = np.iinfo(dtype).min + values * (2 ** (8 * dtype.itemsize) - 1)
        image = values.astype(dtype)
        return self.choice([image, image, image[::-1], np.asfortranarray(image)])

    def odd(self, most):
        return 2 * self.randint(0, most // 2) + 1

    def size(self, *limits):
        return tuple(self.randint(1, self.choice(limits)) for _ in "xy")

    def box(self, *limits):
        """OpenCV's uint8 mean of two pixels is too bright, and may wrap from 255 to 0."""
        size = self.size(*limits)
        return (2, 2) if size[0] * size[1] == 2 else size

    def anchor(self, size):
        return self.choice([(-1, -1), tuple(self.randint(-1, side - 1) for side in size)])

    def weights(self, shape, whole):
        values = np.random.default_rng(self.getrandbits(32)).uniform(-1, 1.5, shape)
        return (np.rint(2 * values) if whole else values / values.size).astype("float32")

    def depth(self, image):
        return self.choice(DEPTHS[image.dtype.name])


@pytest.fixture
def draw():
    print(f"PIXLANE_TEST_SEED={SEED}")
    return Draw(SEED)


def full_scale(image):
    return 1 if image.dtype.kind == "f" else 2 ** (8 * image.itemsize) - 1


def compare(name, image, *args, exact, gain=1, **keywords):
    """Unless `exact`, f32's error at the kernel's gain is allowed, and then 1 for rounding."""
    expected = getattr(cv2, name)(image, *args, **keywords)
    result = getattr(ours, name)(image, *args, **keywords)
    call = f"{name}({image.shape} {image.dtype}, {args}, {keywords})"
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype), call
    error = np.abs(result.astype("float64") - expected).max()
    allowed = 2e-6 * (gain * full_scale(image) + abs(keywords.get("delta", 0)))
    assert error <= (0 if exact else allowed + (result.dtype.kind != "f")), call


def test_gaussian_blur(draw):
    for _ in range(300):
        image = draw.image()
        sigma = draw.choice([0, -1, draw.uniform(0.3, 6), draw.uniform(0.3, 6)])
        ksize = tuple(draw.choice([draw.odd(31), 0 if sigma > 0 else 3]) for _ in "xy")
        exact = image.dtype.kind == "u"
        border = draw.choice(BORDERS + [cv2.BORDER_WRAP] * exact)
        sigma_y = draw.choice([0, draw.uniform(0.3, 4)])
        compare("GaussianBlur", image, ksize, sigma, None, sigma_y, border, exact=exact)


def test_filter2d(draw):
    for _ in range(300):
        image, size, whole = draw.image(), draw.size(3, 7, 14), draw.random() < 0.5
        kernel = draw.weights(size[::-1], whole)
        keywords = {"anchor": draw.anchor(size), "borderType": draw.choice(BORDERS)}
        keywords["delta"] = draw.choice([0, 64, -20 if whole else 0.3])
        # From 50 taps on, OpenCV may use a Fourier transform.
        exact = whole and image.dtype.kind != "f" and kernel.size < 50
        gain = np.abs(kernel).sum()
        compare("filter2D", image, draw.depth(image), kernel, exact=exact, gain=gain, **keywords)


def test_sep_filter2d(draw):
    for _ in range(300):
        image, size, whole = draw.image(), draw.size(3, 7, 25), draw.random() < 0.5
        kernels = [draw.weights(draw.choice([n, (n, 1), (1, n)]), whole) for n in size]
        keywords = {"anchor": draw.anchor(size), "borderType": draw.choice(BORDERS)}
        keywords["delta"] = draw.choice([0, 64, -20 if whole else 0.3])
        gain = np.abs(kernels[0]).sum() * np.abs(kernels[1]).sum()
        exact = whole and image.dtype.kind != "f" and gain * full_scale(image) < 2**23
        depth = draw.depth(image)
        compare("sepFilter2D", image, depth, *kernels, exact=exact, gain=gain, **keywords)


def test_blur(draw):
    for _ in range(400):
        image, size = draw.image(), draw.box(4, 8, 16, 60)
        area = size[0] * size[1]
        exact = image.dtype == "uint8" and (area <= 256 or area % 2 == 1)
        compare("blur", image, size, None, draw.anchor(size), draw.choice(BORDERS), exact=exact)


def test_blur_of_bytes_is_exact_for_every_small_window(draw):
    image = np.random.default_rng(SEED).integers(0, 256, (40, 70), dtype="uint8")
    for width in range(1, 257):
        for height in range(1, 256 // width + 1):
            if width * height != 2:
                compare("blur", image, (width, height), exact=True)


def test_large_boxes_keep_their_precision(draw):
    for size in [(101, 101), (127, 127), (301, 300)]:
        for dtype in ["uint8", "uint16"]:
            image = draw.image([dtype], [0], (120, 150)) // 2
            compare("blur", image, size, exact=dtype == "uint8" and size[0] < 256)


def test_box_filter(draw):
    for _ in range(300):
        image, size, normalize = draw.image(), draw.box(4, 16), draw.random() < 0.3
        keywords = {"anchor": draw.anchor(size), "borderType": draw.choice(BORDERS)}
        keywords["normalize"] = normalize
        exact = not normalize and image.dtype.kind != "f"
        gain = 1 if normalize else size[0] * size[1]
        compare("boxFilter", image, draw.depth(image), size, exact=exact, gain=gain, **keywords)


def compare_derivative(draw, name, orders, gain, **keywords):
    image = draw.image()
    scale, delta = draw.choice([(1, 0), (1, 0), (1, 128), (0.125, 0), (-0.3, 10.25)])
    keywords.update(scale=scale, delta=delta, borderType=draw.choice(BORDERS))
    exact = image.dtype == "uint8" and scale == 1 and keywords.get("ksize", 3) <= 7
    compare(name, image, draw.depth(image), *orders, exact=exact, gain=gain, **keywords)


def test_sobel(draw):
    for _ in range(400):
        ksize = draw.choice([1, 3, 3, 5, 7, draw.odd(13)])
        orders = [draw.randint(0, max(2, ksize - 1)), draw.randint(1, 2)]
        draw.shuffle(orders)
        compare_derivative(draw, "Sobel", orders, 4 ** max(2, ksize - 1), ksize=ksize)


def test_scharr(draw):
    for _ in range(60):
        orders = draw.choice([(0, 1), (1, 0)])
        compare_derivative(draw, "Scharr", orders, 32)
        compare_derivative(draw, "Sobel", orders, 32, ksize=cv2.FILTER_SCHARR)


def test_laplacian(draw):
    for _ in range(300):
        ksize = draw.choice([1, 3, 5, 7, draw.odd(13)])
        compare_derivative(draw, "Laplacian", (), 4 ** max(2, ksize - 1), ksize=ksize)


def test_the_largest_derivatives(draw):
    image = draw.image(["uint8"], [0], (50, 60))
    compare("Sobel", image, cv2.CV_64F, 1, 0, ksize=31, exact=False, gain=4**30 / 4)
    compare("Laplacian", image, cv2.CV_64F, ksize=31, exact=False, gain=4**30 / 4)


def test_bilateral_filter(draw):
    for _ in range(120):
        image = draw.image(["uint8", "uint8", "float32"], [0, 1, 3], draw.size(30, 60))
        border = draw.choice([*BORDERS, cv2.BORDER_WRAP])
        if image.dtype == "float32":
            # OpenCV's table covers only the image's own range, and is interpolated.
            image[0, 0], border = 0, draw.choice(BORDERS[1:])
        sigmas = draw.uniform(0.05, 0.6) * full_scale(image), draw.uniform(0.5, 4)
        d = draw.choice([-1, 0, 3, 4, 5, 9, 15])
        compare("bilateralFilter", image, d, *sigmas, borderType=border, exact=False, gain=5)


def test_equalize_hist(draw):
    for _ in range(100):
        compare("equalizeHist", draw.image(["uint8"], [0, 1]), exact=True)


def test_clahe(draw):
    for _ in range(100):
        image = draw.image(["uint8"] * 5 + ["uint16"], [0, 1])
        settings = draw.choice([-1, 0, 2.0, 40, 900]), draw.size(8 if image.itemsize == 1 else 3)
        expected = cv2.createCLAHE(*settings).apply(image)
        result = ours.createCLAHE(*settings).apply(image)
        np.testing.assert_array_equal(result, expected, f"{image.shape} {settings}", strict=True)


def test_calc_hist(draw):
    for _ in range(300):
        size, dtype = draw.size(5, 60), draw.choice(["uint8", "uint8", "uint16", "float32"])
        size = (260, 270) if draw.random() < 0.15 else size
        images = [draw.image([dtype], size=size) for _ in range(draw.randint(1, 2))]
        planes = sum(np.atleast_3d(image).shape[2] for image in images)
        channels = [draw.randrange(planes) for _ in range(draw.choice([1, 1, 2, 3]))]
        sizes = [draw.choice([1, 7, 32, 256 if len(channels) < 3 else 8]) for _ in channels]
        top = 1 if dtype == "float32" else full_scale(images[0]) + 1
        ranges = []
        for _ in channels:
            ranges += draw.choice([[0, top], [top * draw.uniform(-0.2, 0.4), top * 0.75]])
        mask = draw.choice([None, draw.image(["uint8"], [0], size) // 128])
        expected = cv2.calcHist(images, channels, mask, sizes, ranges)
        result = ours.calcHist(images, channels, mask, sizes, ranges)
        call = f"{size} {dtype} {channels} {sizes} {ranges}"
        np.testing.assert_array_equal(result, expected.reshape(sizes), call, strict=True)
