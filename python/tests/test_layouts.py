"""Arrays of every layout, as input and as out."""

import itertools

import numpy as np
import pytest

import pixlane

SHAPE = (37, 50, 3)


def unaligned(array):
    memory = np.zeros(array.nbytes + 1, np.uint8)
    moved = memory[1:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


LAYOUTS = {
    "plain": lambda a: a,
    "rows reversed": lambda a: a[::-1],
    "columns reversed": lambda a: a[:, ::-1],
    "every other column": lambda a: a[:, ::2],
    "every third row": lambda a: a[::3],
    "channels reversed": lambda a: a[..., ::-1],
    "one channel": lambda a: a[..., 0],
    "two channels": lambda a: a[..., 1:],
    "cropped": lambda a: a[3:30, 5:40],
    "one row": lambda a: a[4:5],
    "one column": lambda a: a[:, 4:5],
    "transposed": lambda a: a.transpose(1, 0, 2),
    "fortran": np.asfortranarray,
    "planar": lambda a: np.ascontiguousarray(a.transpose(2, 0, 1)).transpose(1, 2, 0),
    "big-endian": lambda a: a.astype(a.dtype.newbyteorder()),
    "unaligned": unaligned,
}


def blur(image, **options):
    return pixlane.gaussian(image, (1.2, 0.7), reproducible=True, **options)


def blur_of_copy(image):
    return blur(np.array(image, image.dtype.newbyteorder("="), order="C"), device="reference")


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_any_layout_as_input_as_out_and_in_place(noise, device, dtype):
    for name, arrange in LAYOUTS.items():
        image = arrange(noise(SHAPE, dtype))
        before, wanted = image.copy(), blur_of_copy(image)
        result = blur(image, device=device)
        assert np.array_equal(result, wanted), name
        assert result.flags.c_contiguous and result.dtype == dtype, name
        assert np.array_equal(image, before), name

        out = arrange(np.zeros(SHAPE, dtype))
        assert blur(np.array(before, dtype, order="C"), out=out, device=device) is out
        assert np.array_equal(out, wanted), name
        blur(image, out=image, device=device)
        assert np.array_equal(image, wanted), name


def test_only_the_elements_of_out_are_written(noise):
    for name in ("every other column", "every third row", "two channels", "cropped"):
        parent = np.full(SHAPE, 77, np.uint8)
        out = LAYOUTS[name](parent)
        pixlane.copy(noise(out.shape), out=out)
        out[...] = 77
        assert (parent == 77).all(), name


def test_broadcast_and_read_only_inputs(noise):
    for shape in [(1, 50, 3), (37, 1, 3), (37, 50, 1), (1, 1, 1)]:
        image = np.broadcast_to(noise(shape), SHAPE)
        assert np.array_equal(blur(image), blur_of_copy(image))


def test_out_may_overlap_the_image_anyhow(noise, device):
    overlaps = [
        lambda a: (a[0, 1:], a[0, :-1]),
        lambda a: (a[0], a[0, ::-1]),
        lambda a: (a[0], a[0, ..., ::-1]),
        lambda a: (a, a),
        lambda a: (a, a[::-1]),
        lambda a: (a[:-1], a[1:]),
    ]
    for overlap in overlaps:
        image, out = overlap(noise((4, *SHAPE)))
        wanted = blur_of_copy(image)
        assert np.array_equal(blur(image, out=out, device=device), wanted)


def test_a_bad_out_is_refused_and_left_alone(noise):
    image = noise(SHAPE)
    frozen = np.zeros_like(image)
    frozen.flags.writeable = False
    shared = np.lib.stride_tricks.as_strided(np.zeros(150, np.uint8), SHAPE, (0, 3, 1))
    for out, error, cause in [
        (frozen, ValueError, "read-only"),
        (shared, ValueError, "broadcast along axis 0"),
        (np.zeros((37, 50), np.uint8), ValueError, r"shape \(37, 50\), but .* \(37, 50, 3\)"),
        (np.zeros(SHAPE, np.float32), TypeError, "dtype float32, but the result has uint8"),
        ([0], TypeError, "not list"),
    ]:
        with pytest.raises(error, match=cause):
            blur(image, out=out)
        assert not np.any(out)


def test_axes_may_stand_in_any_order(noise):
    stack = noise((2, 12, 17, 3))
    wanted = np.stack([pixlane.clahe(image, tiles=(3, 2)) for image in stack])
    for order in itertools.permutations(range(4)):
        axes = "".join("NHWC"[axis] for axis in order)
        for image in (stack.transpose(order), stack.transpose(order).copy()):
            result = pixlane.clahe(image, tiles=(3, 2), axes=axes)
            assert np.array_equal(result, wanted.transpose(order)), axes


def test_stacks_of_any_depth(noise):
    stack = noise((2, 5, 9, 3))
    wanted = [[blur(plane) for plane in volume] for volume in stack]
    assert np.array_equal(blur(stack, axes="TZHW"), wanted)
    assert blur(stack[:0]).shape == (0, 5, 9, 3)


def test_a_memory_map_is_filtered_in_place(noise, tmp_path):
    image = noise(SHAPE, "uint16")
    np.save(tmp_path / "image.npy", image)
    mapped = np.load(tmp_path / "image.npy", mmap_mode="r+")
    blur(mapped, out=mapped).flush()
    assert np.array_equal(np.load(tmp_path / "image.npy"), blur(image))
