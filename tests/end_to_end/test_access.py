"""TLS, client certificates and tokens, on both services."""

import re
import subprocess

import pytest
from helpers import grpcurl

from scripts.programs import BUILD, ROOT, solvent, solvent_json

TOKEN = "correct-horse-battery"


def certify(folder, name, authority=None):
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command += ["-nodes", "-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
    if authority:
        command += ["-CA", f"{authority}.pem", "-CAkey", f"{authority}.key"]
        command += ["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


@pytest.fixture
def keys(tmp_path):
    for name, authority in [("ca", None), ("other", None), ("ours", "ca"), ("theirs", "other")]:
        certify(tmp_path, name, authority)
    (tmp_path / "token").write_text(TOKEN + "\r\n")
    return tmp_path


def identity(keys, prefix="--", name="ours"):
    return [f"{prefix}tls-cert", keys / f"{name}.pem", f"{prefix}tls-key", keys / f"{name}.key"]


def rpcs_of(service):
    file = f"{service.lower()}_service.proto"
    names = re.findall(r"^  rpc (\w+)", (ROOT / "proto/solvent/v1" / file).read_text(), re.M)
    schema = ["-import-path", ROOT / "proto", "-proto", f"solvent/v1/{file}"]
    return [(f"solvent.v1.{service}Service/{name}", schema) for name in names]


HEALTH = """syntax = "proto3"; package grpc.health.v1;
message Request {} message Response { int32 status = 1; }
service Health { rpc Check(Request) returns (Response); }"""


@pytest.mark.parametrize("service", ["Trainer", "Solver"])
@pytest.mark.parametrize("guard", ["token", "token over TLS", "certificate"])
def test_every_rpc_but_health_refuses_strangers(cluster, keys, service, guard):
    tls = ["-cacert", keys / "ca.pem"]
    if guard == "certificate":
        flags = [*identity(keys), "--tls-client-ca", keys / "ca.pem"]
        anonymous = tls
        wrong, right = (
            [*tls, "-cert", keys / f"{n}.pem", "-key", keys / f"{n}.key"]
            for n in ("theirs", "ours")
        )
    else:
        flags = ["--token-file", keys / "token", *(identity(keys) if "TLS" in guard else [])]
        anonymous = tls if "TLS" in guard else ["-plaintext"]
        wrong, right = ([*anonymous, "-H", f"authorization: Bearer {t}"] for t in ("guess", TOKEN))
    server = cluster.trainer([], *flags) if service == "Trainer" else cluster.worker(*flags)

    for method, schema in rpcs_of(service):
        assert "Unauthenticated" in grpcurl(server.address, method, flags=anonymous + schema).stderr
        stranger = grpcurl(server.address, method, flags=[*wrong, *schema, "-connect-timeout", 1])
        assert stranger.returncode != 0
        assert re.search("Unauthenticated|tls|Unavailable|Failed to dial", stranger.stderr)
    assert "Unauthenticated" in grpcurl(server.address, "list", flags=anonymous).stderr
    assert f"{service}Service" in grpcurl(server.address, "list", flags=right).stdout

    cluster.write("health.proto", HEALTH)
    schema = ["-import-path", cluster.folder, "-proto", "health.proto"]
    health = grpcurl(server.address, "grpc.health.v1.Health/Check", flags=anonymous + schema)
    assert '"status": 1' in health.stdout
    assert TOKEN not in server.log.read_text()


def test_a_job_runs_with_every_guard_on(cluster, keys):
    guards = [*identity(keys), "--tls-client-ca", keys / "ca.pem", "--token-file", keys / "token"]

    def client(prefix):
        trust = [f"{prefix}tls-ca", keys / "ca.pem", f"{prefix}token-file", keys / "token"]
        return [*identity(keys, prefix), *trust]

    worker = cluster.worker(*guards).address.replace("127.0.0.1", "localhost")
    trainer = cluster.trainer([worker], *guards, *client("--worker-"))
    job = ["train", "examples/knapsack.txtpb", "--epochs", 1, "--trainer", trainer.address]
    assert solvent_json(*job, *client("--"))["state"] == "SUCCEEDED"
    without_token = solvent(*job, *client("--")[:-2])
    assert without_token.returncode == 1
    assert "token is missing or wrong" in without_token.stderr


@pytest.mark.parametrize("program", ["solvent-worker", "solvent-trainer"])
def test_servers_default_to_loopback(program):
    usage = subprocess.run([BUILD / "bin" / program, "--help"], capture_output=True, text=True)
    assert re.search(r"--listen HOST:PORT \[127\.0\.0\.1:\d+\]", usage.stdout)


def test_an_open_server_beyond_loopback_warns(cluster, keys):
    def warns(*flags, listen):
        worker = cluster.worker(*flags, listen=listen)
        worker.stop()
        return "beyond loopback" in worker.log.read_text()

    assert warns(listen="0.0.0.0:0")
    assert not warns("--token-file", keys / "token", listen="0.0.0.0:0")
    assert not warns(listen="127.0.0.1:0")
