"""The first process of a one-node Kubernetes cluster: python -m tests.cluster.node FOLDER CGROUP

It expects new network, mount and process namespaces. No address outside them can be reached, and
the kernel ends every server and pod when this process ends.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.cluster import metrics_api
from tests.deploy.api_server import api_server
from tests.deploy.engine import TAG, TOOLS, run
from tests.end_to_end.helpers import until

# The bridge's address, which is the node's, the pods' gateway and their name server.
ADDRESS = "10.88.0.1"
SANDBOX_IMAGE = f"solvent-sandbox:{TAG}"
CONTAINERD_SOCKET = Path("/run/containerd/containerd.sock")
# The kubelet writes these, and no namespace separates them from the host's.
KERNEL_SETTINGS = [
    Path("/proc/sys", name)
    for name in (
        "vm/overcommit_memory",
        "vm/panic_on_oom",
        "kernel/panic",
        "kernel/panic_on_oops",
        "kernel/keys/root_maxkeys",
        "kernel/keys/root_maxbytes",
    )
]


def shield_the_host(folder):
    """Catches what the servers write to paths that no flag moves."""
    for path in ("/run", "/var/log"):
        run("mount", "--types", "tmpfs", "tmpfs", path)
    # An overlay leaves the folder's contents in view, since the checkout may be among them.
    upper, work = folder / "var-lib", folder / "var-lib-work"
    upper.mkdir()
    work.mkdir()
    layers = f"lowerdir=/var/lib,upperdir={upper},workdir={work}"
    run("mount", "--types", "overlay", "--options", layers, "overlay", "/var/lib")
    for setting in KERNEL_SETTINGS:
        copy = folder / setting.name
        copy.write_text(setting.read_text())
        run("mount", "--bind", copy, setting)
    run("mount", "--make-rshared", "/")


def make_network(folder):
    run("ip", "link", "set", "lo", "up")
    # Without a fixed hardware address, a bridge changes its own as pods come and go.
    run("ip", "link", "add", "pods", "address", "02:00:00:00:00:01", "type", "bridge")
    run("ip", "address", "add", f"{ADDRESS}/24", "dev", "pods")
    run("ip", "link", "set", "pods", "up")
    addresses = {"type": "host-local", "subnet": "10.88.0.0/24", "gateway": ADDRESS}
    bridge = {"type": "bridge", "bridge": "pods", "ipam": addresses}
    network = {"cniVersion": "1.0.0", "name": "pods", "plugins": [bridge]}
    (folder / "cni").mkdir()
    (folder / "cni/pods.conflist").write_text(json.dumps(network))


def start(folder, program, *flags):
    with (folder / f"{program}.log").open("w") as log:
        subprocess.Popen([program, *flags], stdout=log, stderr=log)


def start_containerd(folder):
    config = folder / "containerd.toml"
    config.write_text(f"""
        version = 2
        root = "{folder}/containerd"
        disabled_plugins = ["io.containerd.internal.v1.opt"]
        [plugins."io.containerd.grpc.v1.cri"]
        sandbox_image = "docker.io/library/{SANDBOX_IMAGE}"
        restrict_oom_score_adj = true
        disable_hugetlb_controller = true
        disable_apparmor = true
        cni = {{bin_dir = "{TOOLS.parent}/lib/cni", conf_dir = "{folder}/cni"}}
    """)
    start(folder, "containerd", f"--config={config}")
    until(CONTAINERD_SOCKET.exists)


def start_controllers(folder, kubeconfig):
    flags = [kubeconfig, "--leader-elect=false", "--secure-port=0"]
    start(folder, "kube-scheduler", *flags)
    flags += [f"--flex-volume-plugin-dir={folder / 'volume-plugins'}"]
    start(folder, "kube-controller-manager", *flags, "--horizontal-pod-autoscaler-sync-period=5s")


def start_kubelet(folder, kubeconfig, cgroup):
    config = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
        "readOnlyPort": metrics_api.KUBELET_PORT,
        "containerRuntimeEndpoint": f"unix://{CONTAINERD_SOCKET}",
        "cgroupDriver": "cgroupfs",
        "cgroupRoot": f"/{cgroup}",
        "clusterDNS": [ADDRESS],
        "clusterDomain": "cluster.local",
        "resolvConf": "",
        "makeIPTablesUtilChains": False,
        "volumePluginDir": str(folder / "volume-plugins"),
        "oomScoreAdj": 0,
        "failSwapOn": False,
        # A nearly full disk must neither evict pods nor remove images that cannot be pulled again.
        "evictionHard": {"memory.available": "100Mi"},
        "imageGCHighThresholdPercent": 100,
    }
    (folder / "kubelet.json").write_text(json.dumps(config))
    paths = [f"--config={folder}/kubelet.json", f"--root-dir={folder}/kubelet"]
    start(folder, "kubelet", kubeconfig, *paths, f"--node-ip={ADDRESS}", "--hostname-override=node")


def start_dns(folder):
    (folder / "Corefile").write_text(f"""
        . {{
            bind {ADDRESS}
            kubernetes cluster.local {{
                kubeconfig {folder}/kubeconfig test
            }}
        }}
    """)
    start(folder, "coredns", f"-conf={folder}/Corefile")


def main(folder, cgroup):
    shield_the_host(folder)
    make_network(folder)
    start_containerd(folder)
    with api_server(folder) as environment:
        kubeconfig = f"--kubeconfig={environment['KUBECONFIG']}"
        start_controllers(folder, kubeconfig)
        start_kubelet(folder, kubeconfig, cgroup)
        start_dns(folder)
        metrics_api.start(folder, environment)
        (folder / "started").touch()
        # Orphans become children of a namespace's first process, which must collect them.
        while True:
            os.wait()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
