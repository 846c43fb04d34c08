"""The Secret with which nodes log in to a registry."""

import base64
import json

from foxcore.objects.manifest import Json, SecretRef, kube_object


def pull_secret(name: str, namespace: str, config: SecretRef) -> Json:
    data = {".dockerconfigjson": config}
    return kube_object("v1", "Secret", name, namespace, type="kubernetes.io/dockerconfigjson", stringData=data)


def docker_config(host: str, user: str, password: str) -> str:
    return json.dumps({"auths": {host: {"auth": base64.b64encode(f"{user}:{password}".encode()).decode()}}})
