import pytest

from tests.github.actions import World
from tests.github.hub import Hub


@pytest.fixture
def world(tmp_path):
    with Hub(tmp_path / "hub") as hub:
        yield World(tmp_path, hub)
