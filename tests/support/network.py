"""Builders of a server, its Service, its clients and the policies between them, and of MinIO's clients."""

from tests.support.workloads import container, kube, on, pod_spec, stored, task

WITH_MINIO = {"minio": {"pool": "small", "volume": "data", "memory": "1Gi"}}
ENDPOINT = "minio.foxhunt.svc.cluster.local:9000"


def labelled_pod(name, main, **labels):
    body = kube("Pod", name, spec=pod_spec(main, **on("small")))
    body["metadata"]["labels"] = labels
    return body


def server():
    return labelled_pod("db", container(ports=[{"name": "api", "containerPort": 8080}]), app="db")


def service(app="db", **port):
    return kube("Service", "db", spec={"selector": {"app": app}, "ports": [{"port": 80, "targetPort": "api", **port}]})


def client(address="http://db", name="web"):
    return labelled_pod(name, container(env=[{"name": "URL", "value": address}]), app="web")


def policy(selector, name="it", **rules):
    return kube("NetworkPolicy", name, "networking.k8s.io/v1", spec={"podSelector": selector, **rules})


def key_in(secret, user="access-key", password="secret-key"):
    return {"accessKeySecret": {"name": secret, "key": user}, "secretKeySecret": {"name": secret, "key": password}}


def location(bucket="foxhunt-models", **changes):
    """A change to None leaves that key out."""
    whole = {"endpoint": ENDPOINT, "insecure": True, "bucket": bucket, "key": "a", **key_in("minio-credentials")}
    return {key: value for key, value in (whole | changes).items() if value is not None}


def transferring(s3, side="outputs", **fields):
    return stored(task(**{side: {"artifacts": [{"name": "model", "path": "/a", "s3": s3}]}}, **on("small")), **fields)
