import pytest

from harness import Fabric


@pytest.fixture
def serve(tmp_path):
    """Starts fabrics, as `serve(TOPOLOGY, OPTION...)`, and stops them after the test."""
    fabrics = []

    def start(topology, *options):
        fabrics.append(Fabric(tmp_path / f"fabric{len(fabrics)}.sock", topology, *options))
        return fabrics[-1]

    yield start
    for fabric in fabrics:
        fabric.stop()


@pytest.fixture(scope="session")
def tree(tmp_path_factory):
    """fat-tree:8 under OpenSM, shared by all tests that leave it as they found it."""
    fabric = Fabric(tmp_path_factory.mktemp("tree") / "fabric.sock", "fat-tree:8", "--sm", "opensm")
    yield fabric
    fabric.stop()
