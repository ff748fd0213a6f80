"""The Helm chart, against a real API server."""

import json
import re
import secrets
from functools import partial

import pytest

from scripts.programs import ROOT
from tests.deploy.api_server import api_server
from tests.deploy.engine import run

CHART = ROOT / "deploy/helm/solvent"
SPOT = {"nodeSelector": {"pool": "spot"}, "tolerations": [{"key": "spot", "operator": "Exists"}]}
EVERYTHING = {
    "image": {"registry": "registry.example.com/team", "tag": 7, "pullSecrets": [{"name": "pull"}]},
    "trainer": {
        "args": ["--max-running-jobs", 2],
        "gpu": {"enabled": True},
        "storage": {"className": "fast"},
    },
    "worker": {"autoscaling": {"metric": "outstandingSolves"}, "drainSeconds": 25, **SPOT},
    "tls": {"secretName": "certificates", "mutual": True},
    "token": {"secretName": "token"},
    "networkPolicy": {"clients": [], "monitoring": []},
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with api_server(tmp_path_factory.mktemp("kubernetes")) as environment:
        yield environment


@pytest.fixture
def install(cluster, tmp_path):
    """Lints and installs the chart where pods must be `restricted`, and reads the objects back."""

    def installed(values, with_helm=False):
        namespace = f"test-{secrets.token_hex(4)}"

        def kubectl(*words, **options):
            return run("kubectl", "--namespace", namespace, *words, env=cluster, **options).stdout

        kubectl("create", "namespace", namespace)
        kubectl("create", "serviceaccount", "default")
        kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
        (tmp_path / "values.json").write_text(json.dumps(values))
        chart = [CHART, "--values", tmp_path / "values.json", "--namespace", namespace]
        run("helm", "lint", "--strict", *chart)
        rendered = run("helm", "template", "one", *chart).stdout
        kubectl("create", "--dry-run=server", "--validate=strict", "-f", "-", input=rendered)
        printed = run("helm", "install", "one", *chart, env=cluster).stdout
        listed = kubectl("get", "deployment,service,pvc,hpa,networkpolicy", "--output", "json")
        objects = {
            f"{item['kind']}/{item['metadata']['name']}": item["spec"]
            for item in json.loads(listed)["items"]
        }
        # No controller runs here, and a pod is checked more strictly than its template.
        for part in ("trainer", "worker", *(f"oracle-{one}" for one in values.get("oracles", {}))):
            spec = objects[f"Deployment/one-{part}"]["template"]["spec"]
            pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": part}, "spec": spec}
            kubectl("create", "--dry-run=server", "-f", "-", input=json.dumps(pod))
        upgrade = partial(run, "helm", "upgrade", "one", *chart, env=cluster)
        return objects | {"printed": printed, "upgrade": upgrade} if with_helm else objects

    return installed


def pod_of(objects, part):
    """Its spec, its container and that one's variables."""
    pod = objects[f"Deployment/one-{part}"]["template"]["spec"]
    (container,) = pod["containers"]
    return pod, container, {one["name"]: one.get("value", one) for one in container["env"]}


def test_the_defaults(install):
    objects = install({})
    version = re.search(r"project\(solvent VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    _, trainer, variables = pod_of(objects, "trainer")
    assert trainer["image"] == f"solvent-trainer:{version}"
    assert variables["SOLVENT_WORKERS"] == "one-worker:50052"
    assert objects["Deployment/one-trainer"]["strategy"]["type"] == "Recreate"
    assert "PersistentVolumeClaim/one-trainer" in objects
    assert objects["Service/one-worker"]["clusterIP"] == "None"
    for part in ("trainer", "worker"):
        labels = objects[f"Deployment/one-{part}"]["template"]["metadata"]["labels"]
        assert objects[f"Service/one-{part}"]["selector"] == labels
        assert objects[f"NetworkPolicy/one-{part}"]["podSelector"]["matchLabels"] == labels
    assert objects["HorizontalPodAutoscaler/one-worker"]["metrics"][0]["resource"]["name"] == "cpu"
    assert "SOLVENT_THREADS" not in pod_of(objects, "worker")[2]


def test_by_default_a_token_guards_both_servers_and_survives_an_upgrade(install, cluster, tmp_path):
    objects = install({}, with_helm=True)
    for part in ("trainer", "worker"):
        pod, container, variables = pod_of(objects, part)
        assert variables["SOLVENT_TOKEN_FILE"] == "/etc/solvent/token/token"
        assert "/etc/solvent/token" in [mount["mountPath"] for mount in container["volumeMounts"]]
        assert "one-token" in [one.get("secret", {}).get("secretName") for one in pod["volumes"]]
    assert "SOLVENT_WORKER_TOKEN_FILE" in pod_of(objects, "trainer")[2]

    def fetch(printed):
        (command,) = (line for line in printed.splitlines() if "get secret" in line)
        run("bash", "-o", "pipefail", "-c", command, env=cluster, cwd=tmp_path)
        return (tmp_path / "token").read_text()

    token = fetch(objects["printed"])
    assert len(token) == 43
    assert fetch(objects["upgrade"]("--set", "worker.drainSeconds=5").stdout) == token
    assert fetch(install({}, with_helm=True)["printed"]) != token


def test_the_token_can_be_disabled_with_a_warning(install):
    objects = install({"token": {"disabled": True}}, with_helm=True)
    assert "SOLVENT_TOKEN_FILE" not in pod_of(objects, "trainer")[2]
    assert "read and delete every job" in objects["printed"]


def test_every_option(install):
    objects = install(EVERYTHING)
    pod, trainer, variables = pod_of(objects, "trainer")
    assert trainer["image"] == "registry.example.com/team/solvent-trainer-cuda:7"
    assert trainer["resources"]["limits"] == {"memory": "8Gi", "nvidia.com/gpu": "1"}
    assert trainer["args"] == ["--max-running-jobs", "2"]
    assert variables["SOLVENT_DEVICE"] == "cuda"
    assert {"SOLVENT_WORKER_TLS_KEY", "SOLVENT_WORKER_TOKEN_FILE"} <= set(variables)
    assert "nodeSelector" not in pod
    pod, _, variables = pod_of(objects, "worker")
    assert {key: pod[key] for key in SPOT} == SPOT
    assert pod["terminationGracePeriodSeconds"] > int(variables["SOLVENT_DRAIN_SECONDS"]) == 25
    assert {"SOLVENT_TLS_CLIENT_CA", "SOLVENT_TOKEN_FILE"} <= set(variables)
    (metric,) = objects["HorizontalPodAutoscaler/one-worker"]["metrics"]
    adapter = (ROOT / "deploy/helm/prometheus-adapter.yml").read_text()
    assert f"as: {metric['object']['metric']['name']}\n" in adapter
    assert "ingress" not in objects["NetworkPolicy/one-trainer"]


def test_an_oracle_runs_beside_the_workers_under_their_guards(install):
    licence = {"name": "LICENCE_SERVER", "value": "licences"}
    tour = {"image": "team/tour:1", "replicas": 3, "env": [licence]}
    objects = install(EVERYTHING | {"oracles": {"tour": tour}})
    assert pod_of(objects, "trainer")[2]["SOLVENT_WORKERS"] == (
        "one-worker:50052,one-oracle-tour:50052"
    )
    _, container, variables = pod_of(objects, "oracle-tour")
    assert (container["image"], variables["LICENCE_SERVER"]) == ("team/tour:1", "licences")
    assert {"SOLVENT_TLS_CLIENT_CA", "SOLVENT_TOKEN_FILE"} <= set(variables)
    deployment = objects["Deployment/one-oracle-tour"]
    assert deployment["replicas"] == 3
    labels = deployment["template"]["metadata"]["labels"]
    assert objects["Service/one-oracle-tour"]["selector"] == labels
    assert objects["NetworkPolicy/one-oracle-tour"]["podSelector"]["matchLabels"] == labels


def test_a_fixed_pool_with_no_quota(install):
    worker = {"replicas": 5, "autoscaling": {"enabled": False}, "resources": {"limits": None}}
    trainer = {"storage": {"existingClaim": "mine"}}
    objects = install({"worker": worker, "trainer": trainer, "networkPolicy": {"enabled": False}})
    assert {name.split("/")[0] for name in objects} == {"Deployment", "Service"}
    assert objects["Deployment/one-worker"]["replicas"] == 5
    threads = pod_of(objects, "worker")[2]["SOLVENT_THREADS"]
    assert threads["valueFrom"]["resourceFieldRef"]["resource"] == "requests.cpu"
    assert (
        pod_of(objects, "trainer")[0]["volumes"][0]["persistentVolumeClaim"]["claimName"] == "mine"
    )


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("tls.mutual=true", "needs tls.secretName"),
        ("worker.resources.requests=null", "needs worker.resources.requests.cpu"),
        ("worker.autoscaling.metric=memory", "outstandingSolves"),
        ("token.secretname=token", "secretname"),
    ],
)
def test_bad_values_are_refused(setting, message):
    assert message in run("helm", "template", CHART, "--set", setting, check=False).stderr
