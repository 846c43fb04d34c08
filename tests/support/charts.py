"""Small charts of our own, for the real Helm to render."""

import re
import subprocess
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from foxctl.sandbox.toolchain.tools import tool

DATABASE = """\
apiVersion: v1
kind: Secret
metadata: {name: "{{ .Release.Name }}"}
data:
  password: {{ .Values.password | b64enc }}
  made-up: {{ randAlphaNum 16 | b64enc }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}
  labels: {app: first}
  labels: {app: db}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata:
      labels: {app: db}
      annotations: {checksum/secret: {{ randAlphaNum 8 | quote }} }
    spec:
      nodeSelector: {{ toJson .Values.nodeSelector }}
      containers:
        - name: db
          image: "registry.example.org/db:{{ .Chart.Version }}"
          resources: {requests: {memory: {{ .Values.memory }} }}
          env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: "{{ .Release.Name }}", key: password}}}]
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        storageClassName: {{ .Values.storageClass }}
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 100G}}
{{- if .Capabilities.APIVersions.Has "example.org/v1/Widget" }}
---
apiVersion: example.org/v1
kind: Widget
metadata: {name: "{{ .Release.Name }}"}
spec: {size: 1}
{{- end }}
"""
STEADY_DATABASE = re.sub(".*randAlphaNum.*\n", "", DATABASE.partition("{{- if")[0])
"""Renders the same each time, in any cluster."""
WIDGETS = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: Words that no rule needs.
          properties:
            spec: {type: object, properties: {size: {type: integer}, description: {type: string}}}
"""
VALUES = {
    "password": {"fromSecret": "dbPassword"},
    "memory": "1Gi",
    "storageClass": "foxhunt-bssd-fr-par-2",
    "nodeSelector": {"k8s.scaleway.com/pool-name": "platform", "topology.kubernetes.io/zone": "fr-par-2"},
}


def write_chart(folder, files, version="1.0.0"):
    for name, text in {"Chart.yaml": f"apiVersion: v2\nname: {folder.name}\nversion: {version}\n", **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@contextmanager
def published(folder, *charts):
    """A Helm repository on this machine. Yields its address."""
    folder.mkdir(exist_ok=True)
    for command in (*(["package", chart, "--destination", folder] for chart in charts), ["repo", "index", folder]):
        subprocess.run([tool("helm"), *command], check=True, capture_output=True)

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
