"""pixlane.dask on Dask's own schedulers."""

import pickle
import subprocess
import sys
import weakref

import numpy as np
import pytest

import pixlane

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")

from pixlane.dask import apply, histogram  # noqa: E402

KERNEL = np.random.default_rng(0).normal(size=(6, 5)) / 10
BORDERS = ["reflect101", "reflect", "replicate", "wrap", "constant"]
CHAINS = {
    **{border: f"gaussian:ksize=9,border={border}" for border in BORDERS},
    "copy": "copy",
    "wider than the image": "gaussian:ksize=101,border=wrap",
    "full": pixlane.Stage("convolve", kernel=KERNEL, mode="full", border="wrap"),
    "valid": [pixlane.Stage("convolve", kernel=KERNEL, mode="valid"), "clahe:tiles=3x2"],
    "dtype": ["equalize", pixlane.Stage("filter2d", kernel=KERNEL, anchor_y=0, dtype="f32")],
    "more tiles than rows": "clahe:tiles=2x70,bits=8",
    "reductions": "gaussian:ksize=3,border=wrap equalize:on=channels "
    "bilateral:d=5,sigma_color=20%,sigma_space=2 clahe:clip=2,tiles=3x4 gaussian:sigma=1 equalize",
}


@pytest.fixture(autouse=True)
def one_task_at_a_time():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(4)


def noise(rng, shape, dtype=np.uint8):
    """It darkens along its longest axis, so that no part has the histogram of the whole."""
    axis = int(np.argmax(shape))
    fade = np.linspace(1, 0.2, shape[axis]).reshape([-1] + [1] * (len(shape) - axis - 1))
    return (rng.random(shape) * fade * (1 if dtype == np.float32 else 255)).astype(dtype)


def chunked(rng, image, most_cuts=4):
    """Uneven chunks, of which some may be empty."""
    chunks = []
    for length in image.shape:
        cuts = rng.integers(0, length + 1, rng.integers(1, 1 + min(length, most_cuts)))
        chunks.append(tuple(np.diff([0, *sorted(cuts), length]).tolist()))
    return da.from_array(image, tuple(chunks))


def assert_same(lazy, expected, **compute):
    assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    actual = lazy.compute(**compute)
    assert actual.dtype == expected.dtype
    np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize("stages", CHAINS.values(), ids=CHAINS)
def test_any_chunks_give_the_bytes_of_the_whole(stages, rng):
    pipe = pixlane.Pipeline(stages)
    for shape, dtype in [((41, 23), np.uint16), ((37, 29, 3), np.uint8)]:
        image = noise(rng, shape, dtype)
        assert_same(apply(pipe, chunked(rng, image)), pipe(image))
    assert_same(apply(pipe, da.from_array(image, (1, -1, -1))), pipe(image), scheduler="threads")


def test_every_device_and_tiles_within_a_band(device, rng):
    image = noise(rng, (150, 200, 3))
    pipe = pixlane.Pipeline(CHAINS["reductions"], device, device_memory_limit=150_000)
    expected = pixlane.Pipeline(CHAINS["reductions"], "cpu")(image)
    assert_same(apply(pipe, da.from_array(image, (80, 120, 3))), expected, scheduler="threads")
    counts = histogram(da.from_array(image, 80), device=device)
    assert_same(counts, pixlane.histogram(image, device="cpu"))


@pytest.mark.parametrize(
    ("axes", "shape"),
    [("CHW", (3, 30, 21)), ("WH", (21, 30)), ("HWN", (30, 21, 3)), ("TZCHW", (2, 2, 4, 30, 9))],
)
def test_named_axes(axes, shape, rng):
    pipe = pixlane.Pipeline([pixlane.Stage("convolve", kernel=KERNEL, mode="full"), "clahe"])
    image = noise(rng, shape)
    assert_same(apply(pipe, chunked(rng, image, 2), axes), pipe(image, axes=axes))
    assert_same(histogram(chunked(rng, image, 2), axes=axes), pixlane.histogram(image, axes=axes))


def test_alpha_floats_and_swapped_bytes(rng):
    pipe = pixlane.Pipeline("bilateral:d=5,sigma_color=30%,sigma_space=2 gaussian:sigma=1")
    for dtype in (np.uint8, np.float32, ">u2"):
        image = noise(rng, (30, 21, 4), dtype)
        assert_same(apply(pipe, chunked(rng, image), alpha=True), pipe(image, alpha=True))


def test_frames_that_fit_a_chunk_are_filtered_whole(rng):
    pipe = pixlane.Pipeline("gaussian:sigma=1 clahe")
    stack = noise(rng, (12, 16, 10, 3))
    whole = da.from_array(stack, (5, -1, -1, -1))
    result = apply(pipe, whole)
    assert len(result.dask) == len(whole.dask) + 3
    assert_same(result, pipe(stack))
    assert_same(apply(pipe, da.from_array(stack, (12, 8, 5, 2))), pipe(stack))
    assert_same(apply(pipe, whole[:0]), pipe(stack[:0]))


def test_the_result_keeps_the_chunks():
    image = da.zeros((50, 40), dtype=np.uint8, chunks=((20, 5, 25), 15))
    assert apply(pixlane.Pipeline("gaussian:ksize=21 clahe"), image).chunks == image.chunks
    grown = apply(pixlane.Pipeline(CHAINS["full"]), image)
    assert grown.chunks == ((25, 25, 5), (15, 15, 14))


def test_a_result_can_be_filtered_again(rng):
    first, second = pixlane.Pipeline("clahe gaussian:sigma=1"), pixlane.Pipeline("equalize")
    image = noise(rng, (40, 30))
    assert_same(apply(second, apply(first, chunked(rng, image))[::-1]), second(first(image)[::-1]))


def test_sources_of_other_kinds(rng, tmp_path):
    pipe, image = pixlane.Pipeline("gaussian:sigma=1 equalize"), noise(rng, (40, 30))
    np.save(tmp_path / "image.npy", image)
    mapped = np.load(tmp_path / "image.npy", mmap_mode="r")
    halves = [dask.delayed(np.copy)(half) for half in np.split(image, 2)]
    tuples = {("half", y, 0): (np.copy, half) for y, half in enumerate(np.split(image, 2))}
    for source in (
        da.from_array(mapped, 16),
        da.from_array(mapped, 16, asarray=False),
        da.concatenate([da.from_delayed(half, (20, 30), np.uint8) for half in halves]),
        da.Array(tuples, "half", ((20, 20), (30,)), np.uint8),
        dask.optimize(da.from_array(image, 16)[::-1] // 2)[0],
        da.random.default_rng().integers(0, 99, (40, 30), np.uint8, chunks=16),
    ):
        assert_same(apply(pipe, source), pipe(source.compute()))
        assert_same(histogram(source), pixlane.histogram(source.compute()))


class Loads:
    """A source that counts the chunks that it has made, and the most that were alive at once."""

    def __init__(self):
        self.made = self.alive = self.most_alive = 0

    def array(self, rows, columns):
        chunks = ((16,) * rows, (16,) * columns)
        return da.map_blocks(self.load, chunks=chunks, meta=np.empty((0, 0), np.uint8), name="load")

    def load(self, block_id=None):
        chunk = np.random.default_rng(block_id).integers(0, 200, (16, 16), np.uint8)
        self.made += 1
        self.alive += 1
        self.most_alive = max(self.most_alive, self.alive)
        weakref.finalize(chunk, lambda: setattr(self, "alive", self.alive - 1))
        return chunk


@pytest.mark.parametrize("view", [lambda a: a, lambda a: a.rechunk((8, 16))[8:]])
def test_no_pass_keeps_the_image(view):
    loads = Loads()
    pipe = pixlane.Pipeline("gaussian:ksize=5,border=wrap equalize clahe gaussian:ksize=3")
    result = apply(pipe, view(loads.array(100, 2)))
    assert loads.made == 0
    total = result.sum().compute()
    assert loads.made == 3 * 200
    assert loads.most_alive <= 40, "of 200"
    assert total == pipe(view(loads.array(100, 2)).compute()).sum()


def test_a_row_of_chunks_is_cut_to_the_configured_size(rng, monkeypatch):
    sizes = []
    run_band = pixlane.dask._worker.run_band

    def measured(job, index, band, sources):
        sizes.extend(source.nbytes for source in sources)
        return run_band(job, index, band, sources)

    monkeypatch.setattr(pixlane.dask._worker, "run_band", measured)
    pipe, image = pixlane.Pipeline("gaussian:ksize=3 equalize"), noise(rng, (100, 400))
    with dask.config.set({"array.chunk-size": "4kB"}):
        assert_same(apply(pipe, da.from_array(image, 50)), pipe(image))
    assert max(sizes) == (10 + 2) * 400


def test_an_image_may_have_more_pixels_than_a_frame(rng):
    row = noise(rng, (70_000,))
    huge = da.broadcast_to(da.from_array(row), (70_000, 70_000), chunks=(100, -1))
    pipe = pixlane.Pipeline("gaussian:ksize=5,border=wrap")
    assert_same(apply(pipe, huge)[-2:], pipe(np.tile(row, (2, 1))))


def test_keys_depend_on_the_values_alone(rng):
    image = da.from_array(noise(rng, (40, 30, 1)), 10)

    def keys(kernel=KERNEL, **options):
        pipe = pixlane.Pipeline([pixlane.Stage("filter2d", kernel=kernel), "clahe"], **options)
        return set(apply(pickle.loads(pickle.dumps(pipe)), image).dask) - set(image.dask)

    assert keys() == keys(KERNEL.copy())
    assert not keys() & keys(KERNEL + 1e-9)
    assert not keys() & keys(device="reference")
    assert histogram(image).name == histogram(image).name != histogram(image, 7).name


@pytest.mark.parametrize("chunks", [10, -1])
def test_a_missing_device_fails_on_the_worker(chunks):
    image = da.zeros((20, 20), dtype=np.uint8, chunks=chunks)
    filtered = apply(pixlane.Pipeline("equalize"), image, device="cuda:99")
    for lazy in (filtered, histogram(image, device="cuda:99")):
        with pytest.raises(pixlane.DeviceError, match="cuda"):
            pickle.loads(pickle.dumps(lazy)).compute()


@pytest.mark.parametrize(
    ("dtype", "bins", "limits"),
    [
        (np.uint8, None, None),
        (np.uint16, None, None),
        (np.int16, 7, (3, 90)),
        (np.float32, 9, None),
    ],
)
def test_histogram(dtype, bins, limits, rng):
    stack = noise(rng, (3, 30, 21, 2), dtype)
    mask = rng.random((30, 21)) < 0.5
    lazy = chunked(rng, stack, 2)
    assert_same(histogram(lazy, bins, limits), pixlane.histogram(stack, bins, limits))
    expected = pixlane.histogram(stack, bins, limits, mask=mask)
    for each in (mask, chunked(rng, mask.astype(np.uint8) * 9)):
        assert_same(histogram(lazy, bins, limits, mask=each), expected)


def test_bad_input_fails_before_anything_is_computed():
    pipe = pixlane.Pipeline("equalize")
    image = da.zeros((20, 30), dtype=np.uint8, chunks=10)
    for error, words, call in [
        (TypeError, "Dask array", lambda: apply(pipe, np.zeros((2, 2), np.uint8))),
        (TypeError, "Pipeline", lambda: apply("equalize", image)),
        (TypeError, "float64", lambda: apply(pipe, image.astype(np.float64))),
        (TypeError, "NumPy chunks", lambda: apply(pipe, da.ma.masked_equal(image, 0))),
        (ValueError, "equalize: f32", lambda: apply(pipe, image.astype(np.float32))),
        (ValueError, "3 axes", lambda: apply(pipe, image, "CHW")),
        (ValueError, "alpha", lambda: apply(pipe, image, alpha=True)),
        (ValueError, "empty", lambda: apply(pipe, image[:0])),
        (ValueError, "compute_chunk_sizes", lambda: apply(pipe, image[image[:, 0] > 0])),
        (ValueError, "unknown device", lambda: apply(pipe, image, device="gpu")),
        (ValueError, "empty", lambda: histogram(image[:0])),
        (ValueError, "range", lambda: histogram(image, range=(5, 5))),
        (ValueError, "shape", lambda: histogram(image, mask=image.T)),
        (TypeError, "bool or uint8", lambda: histogram(image, mask=image * 0.5)),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_dask_is_optional():
    script = """
import sys
import pixlane
assert "dask" not in sys.modules
sys.modules["dask"] = None
import pixlane.dask
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install 'pixlane[dask]'" in done.stderr.splitlines()[-1]
