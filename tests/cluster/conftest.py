import os
from contextlib import suppress
from pathlib import Path

import pytest

from tests.cluster.cluster import cgroup_hierarchies, one_node_cluster
from tests.cluster.node import KERNEL_SETTINGS, SANDBOX_IMAGE
from tests.cluster.release import Release, name_the_images
from tests.deploy.engine import (
    BASE_IMAGE,
    TOOLS,
    TRAINER_IMAGE,
    WORKER_IMAGE,
    build_images,
    docker,
    run,
)

# Where Kubernetes, containerd and their clients write unless they are kept from it.
USUAL_PATHS = [
    "/etc/cni",
    "/opt/containerd",
    "/run/containerd/io.containerd.runtime.v2.task/k8s.io",
    "/usr/libexec/kubernetes",
    "/var/lib/cni",
    "/var/lib/kubelet",
    "/var/log/containers",
    "/var/log/pods",
    "~/.kube",
]


def traces_on_the_host():
    cgroups = {path for root in cgroup_hierarchies() for path in root.iterdir() if path.is_dir()}
    return {
        "cgroups": {path for path in cgroups if "kube" in path.name or "solvent" in path.name},
        "kernel settings": [setting.read_text() for setting in KERNEL_SETTINGS],
        "paths": [path for path in USUAL_PATHS if Path(path).expanduser().exists()],
        "bridge": Path("/sys/class/net/pods").exists(),
    }


def processes_in(namespace):
    found = []
    for link in Path("/proc").glob("[0-9]*/ns/pid"):
        # A process may end between the listing and the reading.
        with suppress(OSError):
            if os.readlink(link) == namespace:
                found.append(link.parts[2])
    return found


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """A cluster that holds the images. Afterwards, checks that nothing of it is left."""
    build_images(tmp_path_factory.mktemp("builder"))
    # A pod's sandbox only has to wait, so the base image can stand in for the public one.
    sandbox = f'FROM {BASE_IMAGE}\nUSER 65535\nENTRYPOINT ["sleep", "infinity"]\n'
    run(TOOLS / "docker-buildx", "build", "--load", "--tag", SANDBOX_IMAGE, "-", input=sandbox)
    before = traces_on_the_host()
    try:
        with one_node_cluster() as cluster:
            cluster.load(SANDBOX_IMAGE, TRAINER_IMAGE, WORKER_IMAGE)
            cluster.install_client(TRAINER_IMAGE)
            name_the_images(cluster)
            assert processes_in(cluster.namespace)
            yield cluster
    finally:
        docker("rmi", SANDBOX_IMAGE)
    assert processes_in(cluster.namespace) == []
    assert not cluster.folder.exists()
    assert str(cluster.folder) not in Path("/proc/self/mounts").read_text()
    assert traces_on_the_host() == before


@pytest.fixture
def release(cluster):
    release = Release(cluster)
    yield release
    # pytest shows this only where the test failed.
    print(release.report())
    release.remove()
