import os
from pathlib import Path

import numpy as np
import pytest

import pixlane

REQUIRED_DEVICES = os.environ.get("PIXLANE_REQUIRE_DEVICES", "").split(",")


def need_device(kind):
    if any(each.available and each.id.startswith(kind) for each in pixlane.devices()):
        return kind
    if kind in REQUIRED_DEVICES:
        pytest.fail(f"PIXLANE_REQUIRE_DEVICES names {kind}, but there is no such device")
    return pytest.skip(f"there is no {kind} device")


@pytest.fixture(params=["cpu", "opencl", "cuda"])
def device(request):
    return need_device(request.param)


@pytest.fixture
def cuda():
    return need_device("cuda")


@pytest.fixture
def data():
    beside_checkout = Path(__file__).resolve().parents[3] / "shared/data"
    folder = Path(os.environ.get("PIXLANE_TEST_DATA", beside_checkout))
    if not folder.is_dir():
        pytest.skip("the test data is missing; see PIXLANE_TEST_DATA")
    return folder


@pytest.fixture
def noise():
    """Makes seeded random arrays that span their type's range."""
    generator = np.random.default_rng(7)

    def make(shape, dtype="uint8"):
        if dtype == "float32":
            return generator.random(shape, np.float32)
        limits = np.iinfo(dtype)
        return generator.integers(limits.min, limits.max, shape, dtype, endpoint=True)

    return make
