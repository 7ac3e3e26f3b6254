import pytest

from harness import BUILD, run


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installation of the build, which has since been moved."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")
