"""Serves the autoscaler the pods' use of CPU and memory, as the kubelet measures it.

It stands in for metrics-server, which is published only as an image.
"""

import json
import re
import ssl
import threading
import urllib.parse
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.deploy.engine import run

GROUP, VERSION = "metrics.k8s.io", "v1beta1"
API = f"{GROUP}/{VERSION}"
KUBELET_PORT = 10255


def ask_kubelet(path):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return json.load(opener.open(f"http://127.0.0.1:{KUBELET_PORT}{path}", timeout=30))


def pod_metrics(namespace, selector):
    """The selector is a list of key=value, which is all that the chart's Deployments use."""
    wanted = {tuple(term.split("=")) for term in selector.split(",") if term}
    selected = {
        pod["metadata"]["uid"]
        for pod in ask_kubelet("/pods")["items"] or []
        if pod["metadata"]["namespace"] == namespace
        and wanted <= pod["metadata"].get("labels", {}).items()
    }
    for pod in ask_kubelet("/stats/summary?only_cpu_and_memory=true")["pods"]:
        containers = pod.get("containers") or []
        # A rate takes two samples, so a new container has none.
        measured = containers and all("usageNanoCores" in one.get("cpu", {}) for one in containers)
        if pod["podRef"]["uid"] in selected and measured:
            yield {
                "metadata": {"name": pod["podRef"]["name"], "namespace": namespace},
                "timestamp": containers[0]["cpu"]["time"],
                # The kubelet takes a sample about this often.
                "window": "10s",
                "containers": [{"name": one["name"], "usage": usage(one)} for one in containers],
            }


def usage(container):
    return {
        "cpu": f"{container['cpu']['usageNanoCores']}n",
        "memory": str(container["memory"]["workingSetBytes"]),
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urllib.parse.urlsplit(self.path)
        if url.path == f"/apis/{API}":
            pods = {"name": "pods", "kind": "PodMetrics", "namespaced": True, "verbs": ["list"]}
            self.reply(kind="APIResourceList", apiVersion="v1", groupVersion=API, resources=[pods])
        elif match := re.fullmatch(f"/apis/{API}/namespaces/([^/]+)/pods", url.path):
            selector = dict(urllib.parse.parse_qsl(url.query)).get("labelSelector", "")
            items = list(pod_metrics(match[1], selector))
            self.reply(kind="PodMetricsList", apiVersion=API, items=items)
        else:
            self.send_error(404)

    def reply(self, **body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


def start(folder, environment):
    """Serves on a thread, with the API server's own certificate, and registers with that server."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "apiserver.crt", folder / "apiserver.key")
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()

    service = {"name": "metrics", "namespace": "kube-system"}
    objects = [
        {
            "apiVersion": "v1",
            "kind": "Service",
            "metadata": service,
            "spec": {"type": "ExternalName", "externalName": "localhost"},
        },
        {
            "apiVersion": "apiregistration.k8s.io/v1",
            "kind": "APIService",
            "metadata": {"name": f"{VERSION}.{GROUP}"},
            "spec": {
                "group": GROUP,
                "version": VERSION,
                "service": service | {"port": server.server_port},
                "insecureSkipTLSVerify": True,
                "groupPriorityMinimum": 100,
                "versionPriority": 100,
            },
        },
    ]
    for one in objects:
        run("kubectl", "create", "--filename", "-", input=json.dumps(one), env=environment)
