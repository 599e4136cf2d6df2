import os

import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster

import geoseg_rs as gs
from geoseg_rs.chunked import grid
from geoseg_rs.testing.subject import picture

IMAGE = picture((300, 400))


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as made,
    ):
        yield made


@pytest.fixture(autouse=True)
def _keep_small_chunks_apart(monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_PIXELS", 1)


@pytest.mark.parametrize("method", ["geostat", "otsu", "sauvola", "auto"])
def test_worker_processes_give_the_result_in_memory(client, method):
    seg = gs.segment(da.from_array(IMAGE, (150, 200)), method)
    np.testing.assert_array_equal(client.compute(seg.labels).result(), gs.segment(IMAGE, method))


@pytest.mark.usefixtures("client")
def test_a_worker_that_dies_midway_changes_nothing(tmp_path):
    died, parent = tmp_path / "died", os.getpid()

    def die_once(block, block_id):
        if block_id == (1, 2) and os.getpid() != parent and not died.exists():
            died.touch()
            os._exit(1)
        return block

    lazy = da.from_array(IMAGE, 100).map_blocks(die_once, meta=IMAGE[:0, :0])
    seg, expected = gs.segment(lazy, "geostat"), gs.segment(IMAGE, "geostat")
    assert died.exists()
    np.testing.assert_array_equal(seg.details["objective"], expected.details["objective"])
    np.testing.assert_array_equal(seg, expected)
