"""Branches, side outputs, and stages that see more than one frame."""

import pickle

import dask.array as da
import numpy as np
import pytest

import pixlane
import pixlane.dask


def test_blend_remembers_its_last_result_until_it_is_reset(noise, device):
    frames = noise((5, 40, 50, 3))
    wanted = [frames[0]]
    for frame in frames[1:]:
        wanted.append(np.uint8(np.rint(0.75 * frame + 0.25 * wanted[-1])))
    pipe = pixlane.Pipeline("blend:previous=0.25", device)
    assert np.array_equal([pipe(frame) for frame in frames], wanted)
    for run in (pipe, pipe.batch, lambda frames: list(pipe.stream(iter(frames)))):
        pipe.reset()
        pipe.warm_up(frames[3])
        assert np.array_equal(run(frames), wanted)
    assert np.array_equal(pipe(frames[4, :9]), frames[4, :9]), "a new size starts afresh"
    for _ in range(2):  # A function remembers nothing from call to call.
        assert np.array_equal(pixlane.blend(frames, 0.25, device=device), wanted)


@pytest.mark.parametrize("stage", [pixlane.equalize, pixlane.clahe])
def test_smoothed_tables_move_gradually_to_the_new_scene(noise, device, stage):
    dark, bright = noise((64, 64)) // 4, noise((64, 64)) // 2 + 20
    frames = np.stack([dark] + [bright] * 80)
    results = stage(frames, smooth=0.9, axes="NHW", device=device)
    assert np.array_equal(results, stage(frames, smooth=0.9, axes="NHW", device="reference"))
    assert np.array_equal(results[0], stage(dark))
    gaps = np.abs(results[1:] - stage(bright).astype(float)).mean(axis=(1, 2))
    assert gaps[0] > 20 and gaps[-1] == 0
    assert gaps[10] / gaps[0] == pytest.approx(0.9**10, abs=0.02)


def test_a_stack_job_with_files_branches_and_a_side_output(noise, device, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stack = noise((4, 40, 60), "uint16") // 16 + 300
    dark, flat = noise((40, 60), "uint16") // 256, noise((40, 60), "float32") + 0.5
    pixlane.write(dark, "dark.tif")
    np.save("flat.npy", flat)
    pipe = pixlane.Pipeline(
        "convert:dtype=f32 subtract:with=dark.tif divide:with=flat.npy median:ksize=3 tee:name=a "
        "gaussian:sigma=5 tee:name=background from:name=a subtract:with=@background "
        "stretch:low=0.5,high=99.5,over=stack,dtype=u16 tee:name=result colormap:name=viridis "
        "write:path=preview.npy from:name=result",
        device,
    )
    (tmp_path / "dark.tif").unlink()
    result = pickle.loads(pickle.dumps(pipe))(stack, axes="NHW")

    corrected = pixlane.median((np.float32(stack) - dark) / flat, axes="NHW")
    detail = corrected - pixlane.gaussian(corrected, 5, axes="NHW")
    assert np.array_equal(result, pixlane.stretch(detail, over="stack", dtype="u16", axes="NHW"))
    assert np.array_equal(np.load("preview.npy"), pixlane.colormap(result, axes="NHW"))
    with pytest.raises(pixlane.Error, match=r"preview\.npy"):
        pipe(stack, axes="NHW")


def test_a_fitted_pipeline_keeps_a_stacks_limits(noise):
    frames = [noise((20, 30), "float32") * gain for gain in (1, 2, 5)]
    pipe = pixlane.Pipeline("stretch:over=stack,dtype=u8")
    wanted = pipe(np.stack(frames), axes="NHW")
    assert np.array_equal(pipe.batch(frames), wanted)
    lazy = da.from_array(np.stack(frames), chunks=(1, 10, 30))
    fitted = pipe.fit(lazy)
    assert np.array_equal(list(fitted.stream(iter(frames))), wanted)
    assert np.array_equal(pixlane.dask.apply(fitted, lazy, axes="NHW").compute(), wanted)
    for refused in (
        lambda: pipe.stream(frames),
        lambda: pixlane.dask.apply(pipe, lazy, axes="NHW"),
    ):
        with pytest.raises(pixlane.UnsupportedError, match="fit"):
            refused()


@pytest.mark.parametrize(
    "stages",
    [
        "resize:size=41x23,interpolation=antialiased median flip:direction=both",
        "pad:top=40,left=3,border=reflect rotate crop:y=5 stretch",
        "convert:dtype=f32 tee:name=a gaussian:sigma=2 subtract:with=@a stretch:dtype=u8",
        "color:to=yuv420 unsharp color:to=gray",
        "colormap",
    ],
)
def test_dask_gives_the_same_bytes(noise, stages):
    pipe, image = pixlane.Pipeline(stages), noise((60, 70, 3))
    for array, axes in [
        (image, None),
        (image[..., 0], None),
        (image.transpose(2, 0, 1), "CHW"),
        (image, "HWN"),
    ]:
        for chunks in (17, -1):
            result = pixlane.dask.apply(pipe, da.from_array(array, chunks=chunks), axes=axes)
            assert np.array_equal(result.compute(), pipe(array, axes=axes))


def test_wrong_branches_name_the_cause(noise):
    image = noise((8, 9, 3))
    for stages, cause in [
        ("tee:name=sharp from:name=sharo", "did you mean 'sharp'"),
        ("tee:name=a crop:x=1 add:with=@a", "the operand is 9x8"),
        ("divide:with=0", "cannot divide by 0"),
        ("blend:previous=1", "under 1"),
        ("crop:x=5,width=5", "does not lie in the 9x8 frame"),
        ("resize:scale=1e9", "too large"),
        ("color:to=yuv420 crop:x=1", "must be even"),
    ]:
        with pytest.raises(ValueError, match=cause):
            pixlane.Pipeline(stages)(image)
    with pytest.raises(pixlane.UnsupportedError, match="whole frames in order"):
        pixlane.dask.apply(pixlane.Pipeline("clahe:smooth=0.5"), da.from_array(image))
