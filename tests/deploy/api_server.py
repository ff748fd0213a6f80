"""A real Kubernetes API server and its etcd, on loopback. It has no node unless one joins."""

import os
import secrets
import subprocess
from contextlib import ExitStack, contextmanager

from tests.deploy.engine import free_port, run
from tests.end_to_end.helpers import until


@contextmanager
def api_server(folder):
    """Gives an environment in which helm and kubectl reach it."""
    token = secrets.token_hex()
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    key = folder / "accounts.key"
    run("openssl", "genrsa", "-out", key, 2048)
    store, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port = free_port()
    etcd = {
        "data-dir": folder / "etcd",
        "listen-client-urls": store,
        "advertise-client-urls": store,
        "listen-peer-urls": peer,
    }
    server = {
        "etcd-servers": store,
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "endpoint-reconciler-type": "none",
        "secure-port": port,
        "cert-dir": folder,
        "token-auth-file": folder / "tokens.csv",
        "authorization-mode": "RBAC",
        "service-account-issuer": "https://127.0.0.1",
        "service-account-key-file": key,
        "service-account-signing-key-file": key,
        "service-cluster-ip-range": "10.96.0.0/24",
        # Where a node joins, no name server knows its name.
        "kubelet-preferred-address-types": "InternalIP",
    }
    places = {"KUBECONFIG": "kubeconfig", "KUBECACHEDIR": "cache"}
    environment = os.environ | {name: str(folder / place) for name, place in places.items()}
    authority = f"--certificate-authority={folder}/apiserver.crt"
    with ExitStack() as running:
        for program, flags in (("etcd", etcd), ("kube-apiserver", server)):
            log = running.enter_context((folder / f"{program}.log").open("w"))
            command = [program, *(f"--{name}={value}" for name, value in flags.items())]
            process = running.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            running.callback(process.kill)
        for words in (
            ["set-cluster", "test", f"--server=https://127.0.0.1:{port}", authority],
            ["set-credentials", "admin", f"--token={token}"],
            ["set-context", "test", "--cluster=test", "--user=admin"],
            ["use-context", "test"],
        ):
            run("kubectl", "config", *words, env=environment)
        ready = ["kubectl", "get", "--raw", "/readyz"]
        until(lambda: run(*ready, check=False, env=environment).returncode == 0)
        yield environment
