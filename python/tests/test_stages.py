"""The stage functions, their stubs and their errors."""

import ast
import inspect
import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy import signal

import pixlane
from pixlane._parameters import DECLARATIONS, python_name
from pixlane._signatures import docstring_of, signature_of


def test_the_stubs_are_those_of_the_declared_stages():
    stub = ast.parse(Path(pixlane.__file__).with_name("_stages.pyi").read_text())
    stubs = {node.name: node for node in stub.body if isinstance(node, ast.FunctionDef)}
    advice = "run tools/write_stubs.py"
    assert list(stubs) == [python_name(name) for name in DECLARATIONS], advice
    for node, stage in zip(stubs.values(), DECLARATIONS.values(), strict=True):
        declared = ast.parse(f"def f{signature_of(stage)}: ...").body[0]
        assert ast.dump(node.args) == ast.dump(declared.args), advice
        assert ast.get_docstring(node) == docstring_of(stage), advice


def test_a_function_has_a_signature_and_help_and_pickles_by_name():
    parameters = inspect.signature(pixlane.clahe).parameters
    assert (parameters["clip"].default, parameters["on"].default) == (40, "luma")
    assert "sigma_color: How large a difference" in pixlane.bilateral.__doc__
    assert pickle.loads(pickle.dumps(pixlane.gaussian)) is pixlane.gaussian


def test_known_values(device):
    row = np.uint8([[1, 0, 1, 2, 3, 2, 3, 4]])
    assert pixlane.gaussian(row, ksize=3, device=device).tolist() == [[1, 1, 1, 2, 3, 3, 3, 4]]
    impulse = np.uint8([[0, 0, 1, 0, 0]])
    assert pixlane.filter2d(impulse, [1, 2, 3], device=device).tolist() == [[0, 3, 2, 1, 0]]
    spot = np.uint8([[10, 10, 10], [10, 50, 10], [10, 10, 200]])
    smooth = pixlane.bilateral(spot, d=3, sigma_color=30, sigma_space=1, device=device)
    assert smooth.tolist() == [[10, 17, 10], [17, 30, 19], [10, 19, 200]]
    levels = np.uint8([[10, 10, 20, 30, 30, 40]])
    assert pixlane.equalize(levels, device=device).tolist() == [[0, 0, 64, 191, 191, 255]]


@pytest.mark.parametrize("mode", ["same", "full", "valid"])
def test_convolve_may_change_the_size_and_type(noise, mode):
    image, kernel = noise((9, 14)), np.arange(6).reshape(2, 3)
    result = pixlane.convolve(image, kernel, mode=mode, dtype=np.int16)
    assert result.dtype == np.int16
    assert np.array_equal(result, signal.convolve2d(image, kernel, mode))


def test_every_spelling_of_a_value_means_the_same(noise):
    image = noise((20, 30, 3))
    wanted = pixlane.Pipeline("gaussian:sigma=1.5x3")(image)
    for sigma in [(1.5, 3), [1.5, 3.0], np.float32([1.5, 3]), (np.float64(1.5), np.uint8(3))]:
        assert np.array_equal(pixlane.gaussian(image, sigma), wanted)
    assert not np.array_equal(pixlane.gaussian(image, (3, 1.5)), wanted)
    in_percent = pixlane.bilateral(image, sigma_color="20%", sigma_space=2)
    assert np.array_equal(in_percent, pixlane.bilateral(image, sigma_color=51, sigma_space=2))


def test_a_changed_kernel_is_not_mistaken_for_the_remembered_one(noise, tmp_path):
    image, kernel, path = noise((6, 6)), np.zeros((1, 1)), tmp_path / "kernel.csv"
    for weight in (0, 1):
        kernel[0, 0] = weight
        path.write_text(str(weight))
        for given in (kernel, path, str(path)):
            assert np.array_equal(pixlane.filter2d(image, given), image * weight)


def test_channels_are_plain_unless_alpha_is_named():
    pixels, kernel = np.uint8([[(255, 0, 0, 255), (0, 255, 0, 0)]]), [0.25, 0.5, 0.25]
    plain = pixlane.filter2d(pixels, kernel, border="replicate")
    assert plain.tolist() == [[[191, 64, 0, 191], [64, 191, 0, 64]]]
    weighted = pixlane.filter2d(pixels, kernel, border="replicate", alpha=True)
    assert weighted.tolist() == [[[255, 0, 0, 191], [255, 0, 0, 64]]]


GRAY = np.zeros((4, 5), np.uint8)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: pixlane.gaussian(GRAY), ValueError, "gaussian: give sigma or ksize"),
        (lambda: pixlane.gaussian(GRAY, ksize=4), ValueError, "must be odd"),
        (lambda: pixlane.gaussian(GRAY, ksize=2**40), ValueError, "ksize must be an integer"),
        (lambda: pixlane.gaussian(GRAY, float("nan")), ValueError, "sigma must be"),
        (lambda: pixlane.gaussian(GRAY, (1, 2, 3)), ValueError, r"one number or \(x, y\)"),
        (lambda: pixlane.gaussian(GRAY, {}), TypeError, "gaussian: sigma must be .* not dict"),
        (lambda: pixlane.gaussian(GRAY, 1, border="mirror"), ValueError, "border must be"),
        (lambda: pixlane.gaussian(GRAY, 1, device="cudo"), ValueError, "did you mean 'cuda'"),
        (lambda: pixlane.gaussian(GRAY, 1, device=0), TypeError, "device must be text"),
        (lambda: pixlane.gaussian(GRAY, 1, device="cuda:99"), pixlane.DeviceError, "cuda:99"),
        (lambda: pixlane.bilateral(GRAY, sigma_color=1), TypeError, "sigma_space"),
        (lambda: pixlane.filter2d(GRAY, np.ones((2, 2, 2))), ValueError, "1 or 2 axes"),
        (lambda: pixlane.filter2d(GRAY, np.ones((0, 3))), ValueError, "kernel is empty"),
        (lambda: pixlane.filter2d(GRAY, [1j]), TypeError, "real numbers"),
        (lambda: pixlane.filter2d(GRAY, [1], dtype=float), ValueError, "not 'float64'"),
        (lambda: pixlane.filter2d(GRAY, "missing.csv"), OSError, "missing.csv"),
        (lambda: pixlane.clahe(np.float32(GRAY)), pixlane.UnsupportedError, "convert"),
        (lambda: pixlane.copy(np.float64(GRAY)), TypeError, "dtype float64"),
        (lambda: pixlane.copy(GRAY.astype("datetime64[s]")), TypeError, "dtype datetime64"),
        (lambda: pixlane.copy(None), TypeError, "must be an array, not NoneType"),
        (lambda: pixlane.copy(GRAY[0]), ValueError, "has 2 axes"),
        (lambda: pixlane.copy(GRAY[:0]), ValueError, "empty"),
        (lambda: pixlane.copy(np.zeros((3, 8, 8), np.uint8)), ValueError, "axes='CHW'"),
        (lambda: pixlane.copy(GRAY, axes="HH"), ValueError, "one H, one W"),
        (lambda: pixlane.copy(GRAY, axes="HWC"), ValueError, "names 3 axes"),
        (lambda: pixlane.copy(GRAY, alpha=True), ValueError, "alpha needs 2 or 4"),
    ],
)
def test_errors_name_the_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
