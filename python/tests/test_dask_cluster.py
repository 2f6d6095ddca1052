"""pixlane.dask on two worker processes."""

import os
import signal
import weakref

import numpy as np
import pytest

import pixlane

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")

from pixlane.dask import apply, histogram  # noqa: E402

PIPE = pixlane.Pipeline("gaussian:ksize=5,border=wrap equalize clahe:clip=2 gaussian:sigma=1")


@pytest.fixture(scope="module")
def client():
    with (
        dask.config.set({"distributed.worker.profile.enabled": False}),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def image_of(rows):
    fade = np.linspace(0.1, 1, 32 * rows)[:, None]
    return (np.random.default_rng(1).random((32 * rows, 64)) * fade * 255).astype(np.uint8)


def test_persisted_and_shuffled_arrays(client):
    image = image_of(4)
    persisted = da.from_array(image, 32).persist()
    shuffled = da.from_array(image, (-1, 16)).rechunk((32, -1), method="p2p") + np.uint8(0)
    for source in (persisted, shuffled):
        np.testing.assert_array_equal(apply(PIPE, source).compute(), PIPE(image))
    np.testing.assert_array_equal(histogram(persisted).compute(), pixlane.histogram(image))


def test_workers_hold_a_few_chunks_at_a_time(client):
    def load():
        chunk = np.ones((16, 16, 1), np.uint8)
        notes = vars(distributed.get_worker())
        alive = notes.setdefault("chunks_alive", weakref.WeakValueDictionary())
        alive[id(chunk)] = chunk
        notes["most_alive"] = max(len(alive), notes.get("most_alive", 0))
        return chunk

    source = da.map_blocks(load, chunks=((16,) * 64, 16, 1), meta=np.empty((0, 0, 0), np.uint8))
    pipe = pixlane.Pipeline("gaussian:ksize=5 equalize")
    assert apply(pipe, source).sum().compute() == source.size
    most = client.run(lambda dask_worker: vars(dask_worker).get("most_alive", 0))
    assert 0 < sum(most.values()) <= 32, "of 64"


def test_a_worker_is_killed_mid_job(client, tmp_path):
    loads, last_words = tmp_path / "loads", tmp_path / "killed"

    def die_in_the_second_pass(chunk, block_id=None):
        with loads.open("a") as log:
            log.write(f"{block_id}\n")
        lines = loads.read_text().splitlines()
        if block_id == (4, 0) and lines.count("(4, 0)") == 2:
            last_words.write_text(f"{os.getpid()} {len(lines)}")
            os.kill(os.getpid(), signal.SIGKILL)
        return chunk

    image = image_of(8)
    before = set(client.run(os.getpid).values())
    assert len(before - {os.getpid()}) == 2
    source = da.from_array(image, 32).map_blocks(die_in_the_second_pass, meta=image[:0, :0])
    result = apply(PIPE, source).compute()

    victim, loads_by_then = map(int, last_words.read_text().split())
    assert victim in before - set(client.run(os.getpid).values())
    assert 16 < loads_by_then < len(loads.read_text().splitlines()) - 16
    np.testing.assert_array_equal(result, PIPE(image))
