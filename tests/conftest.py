import pytest
from hypothesis import settings

from nibblemi.boards import DEFAULT_BAUD

pytest.register_assert_rewrite("support")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--port", help="Run tests/conformance on this port or URL, and not on the emulated devices.")
    parser.addoption("--baud", type=int, default=DEFAULT_BAUD, help="The rate of --port.")


def pytest_collection_modifyitems(items):
    # A test that needs its own timeout starts first, so that no worker ends the run alone.
    items.sort(key=lambda item: item.get_closest_marker("timeout") is None)
