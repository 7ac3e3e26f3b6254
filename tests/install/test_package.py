"""The .deb, and its installation in a Debian that has nothing else."""

import os
import shutil

import pytest

from harness import BUILD, ROOT, run


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("cpack", "-B", folder, cwd=BUILD)
    [path] = folder.glob("*.deb")
    return path


def test_it_has_no_opensm_and_starts_no_service(package, tmp_path):
    relations = run("dpkg-deb", "--field", package, "Depends", "Recommends", "Suggests").stdout
    assert "libibumad3" in relations
    assert "opensm" not in relations
    files = run("dpkg-deb", "--contents", package).stdout
    assert "./usr/lib/systemd/system/madloom-export.service" in files
    assert not [word for word in ("opensm", "osmtest", ".wants", " ./etc") if word in files]
    run("dpkg-deb", "--control", package, tmp_path)
    assert not [path for path in tmp_path.glob("p*") if "systemctl" in path.read_text()]


def test_it_works_in_a_clean_debian(package, tmp_path):
    if os.geteuid() != 0 or run("unshare", "--mount", "true", status=None).returncode != 0:
        pytest.skip("needs root, with the right to mount")
    root = tmp_path / "root"

    def inside(*command, **options):
        return run(ROOT / "scripts/clean-root", root, *command, timeout=900, **options).stdout

    inside("apt-get", "update")
    shutil.copy(package, root / "tmp")
    inside("apt-get", "install", "--yes", "--install-recommends", f"/tmp/{package.name}")
    assert "opensm" not in inside("dpkg-query", "--show")
    as_nobody = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
    inside(*as_nobody, "madloom", "sim", "run", "fat-tree:8", "--", "madloom", "check")
    shutil.rmtree(root)
