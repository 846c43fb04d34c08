"""Each fixture is a sandbox of its own, which the tests of one file share."""

import pytest

from components.loader import load_platform
from foxctl.sandbox import argo
from foxctl.sandbox.externals import provide_externals
from foxctl.sandbox.incident.scenario import build_incident
from tests.support.sandbox import bench_in, succeeded


@pytest.fixture(scope="module")
def new_bench(tmp_path_factory):
    return lambda: bench_in(tmp_path_factory.mktemp("bench"))


@pytest.fixture(scope="module")
def control_plane(new_bench):
    """No simulator: no node, volume or pod changes unless the test changes it."""
    with new_bench() as bench:
        bench.start(simulator=False)
        yield bench


@pytest.fixture(scope="module")
def sandbox(new_bench):
    """Started, with nothing deployed."""
    with new_bench() as bench:
        bench.start()
        yield bench


@pytest.fixture(scope="module")
def deployed(new_bench):
    """The prod stack after one `up`, which is kept as `first_up`."""
    with new_bench() as bench:
        bench.start()
        bench.first_up = succeeded(bench.up())
        yield bench


@pytest.fixture(scope="module")
def with_argo(new_bench):
    """The prod stack, with Argo's real controller and full CRDs, and stand-ins for its external objects."""
    with new_bench() as bench:
        bench.start()
        argo.install_crds(bench)
        provide_externals(bench, load_platform(bench.project))
        succeeded(bench.up())
        argo.start_controller(bench)
        yield bench


@pytest.fixture(scope="module")
def incident(new_bench):
    with new_bench() as bench:
        bench.start()
        build_incident(bench)
        yield bench
