"""MinIO: one server on one volume, reached over plain HTTP by the pods that a NetworkPolicy admits."""

from components.kube.manifest import PART_OF, Json, Manifest, SecretRef, kube_object
from components.kube.release import Bundle
from components.minio import keys, pod
from components.minio.jobs import backup_job, bucket_job
from components.placement.pool import NO_SCALE_DOWN
from components.settings.minio import MinioSettings
from components.settings.secrets import MINIO_PASSWORD
from components.site import CI_JOB_LABELS, NAMESPACE, ObjectStore, Site

NAME = "minio"
PORT = 9000
SELECTOR = {"app.kubernetes.io/name": NAME}
DATA = {"name": "data", "mountPath": "/data"}


def object_store(settings: MinioSettings) -> ObjectStore:
    return ObjectStore(
        endpoint=f"{NAME}.{NAMESPACE}.svc.cluster.local:{PORT}",
        image=settings.image,
        workflows_key=keys.WORKFLOWS.key,
        runners_key=keys.RUNNERS.key,
        reader_key=keys.ENGINEERS.key,
        restart_on=keys.PASSWORD_FINGERPRINT if settings.enabled and not settings.adopted else {},
    )


def describe_minio(settings: MinioSettings, site: Site) -> Bundle:
    if not settings.enabled:
        return Bundle()
    origin = site.stack_file.of("minio")
    server = [_service(), _deployment(settings, site)]
    if settings.adopted:
        return Bundle(tuple(Manifest(body, origin) for body in server))
    bodies = [*_secrets(settings), *([_network_policy(settings, site)] if settings.network_policy else []), *server]
    manifests = [*(Manifest(body, origin) for body in bodies), bucket_job(settings, site)]
    if settings.backup:
        manifests.append(backup_job(settings.backup, settings, site))
    return Bundle(tuple(manifests))


def _secrets(settings: MinioSettings) -> list[Json]:
    data = {user.key.secret: user.secret_data for user in keys.USERS}
    root = keys.ROOT_KEY
    for key in [root, keys.WORKFLOWS.key] if settings.workflows_use_root_key else [root]:
        data[root.secret] |= {key.access_field: settings.root_user, key.secret_field: SecretRef(MINIO_PASSWORD)}
    return [
        kube_object("v1", "Secret", name, NAMESPACE, labels=SELECTOR, type="Opaque", stringData=values)
        for name, values in data.items()
    ]


def _service() -> Json:
    spec = {"selector": SELECTOR, "ports": [{"name": "api", "port": PORT, "targetPort": PORT}]}
    return kube_object("v1", "Service", NAME, NAMESPACE, labels=SELECTOR, spec=spec)


def _network_policy(settings: MinioSettings, site: Site) -> Json:
    workflow_pods = {"matchExpressions": [{"key": "workflows.argoproj.io/workflow", "operator": "Exists"}]}
    argo_server = {"app.kubernetes.io/part-of": "argo-workflows"}
    labelled = [{"matchLabels": labels} for labels in (PART_OF, CI_JOB_LABELS, argo_server, *settings.clients)]
    peers = [*({"podSelector": pods} for pods in (workflow_pods, *labelled)), site.prometheus]
    spec = {
        "podSelector": {"matchLabels": SELECTOR},
        "policyTypes": ["Ingress"],
        "ingress": [{"from": peers, "ports": [{"protocol": "TCP", "port": PORT}]}],
    }
    return kube_object("networking.k8s.io/v1", "NetworkPolicy", NAME, NAMESPACE, labels=SELECTOR, spec=spec)


def _deployment(settings: MinioSettings, site: Site) -> Json:
    metrics = {"scrape": "true", "port": str(PORT), "path": "/minio/v2/metrics/cluster"}
    annotations = {f"prometheus.io/{key}": value for key, value in metrics.items()}
    template = {
        "metadata": {
            "labels": SELECTOR | PART_OF,
            "annotations": {**annotations, **NO_SCALE_DOWN, **keys.PASSWORD_FINGERPRINT},
        },
        "spec": pod.pod_spec(
            settings,
            site,
            [{"name": DATA["name"], "persistentVolumeClaim": {"claimName": settings.volume}}],
            initContainers=[_own_volume(settings)],
            containers=[_server(settings)],
        ),
    }
    spec = {
        "replicas": 1,
        "strategy": {"type": "Recreate"},  # The volume attaches to one node.
        "selector": {"matchLabels": SELECTOR},
        "template": template,
    }
    return kube_object("apps/v1", "Deployment", NAME, NAMESPACE, labels=SELECTOR, spec=spec)


def _own_volume(settings: MinioSettings) -> Json:
    may_chown = {"drop": ["ALL"], "add": ["CHOWN", "DAC_OVERRIDE"]}
    return {
        "name": "own-volume",
        "image": settings.image,
        "command": ["/bin/sh", "-c", pod.script("own-volume.sh"), "own-volume", DATA["mountPath"], str(pod.UID)],
        "securityContext": pod.NO_PRIVILEGES | {"runAsNonRoot": False, "runAsUser": 0, "capabilities": may_chown},
        "resources": {"requests": {"cpu": "100m", "memory": "64Mi"}},
        "volumeMounts": [DATA],
    }


def _server(settings: MinioSettings) -> Json:
    def probe(health: str, **timing: int) -> Json:
        return {"httpGet": {"path": f"/minio/health/{health}", "port": PORT}, "timeoutSeconds": 5, **timing}

    return pod.container(
        NAME,
        settings,
        [{"name": "MINIO_PROMETHEUS_AUTH_TYPE", "value": "public"}],
        # No command: forks give the binary another name. Only `kubectl port-forward` reaches the console.
        args=["server", DATA["mountPath"], "--console-address", "127.0.0.1:9001"],
        ports=[{"name": "api", "containerPort": PORT}],
        # `live` and `ready` answer before the storage is up; `cluster` does not.
        startupProbe=probe("cluster", periodSeconds=5, failureThreshold=120),
        readinessProbe=probe("cluster", periodSeconds=10),
        livenessProbe=probe("live", periodSeconds=15, failureThreshold=5),
        resources={"requests": {"cpu": settings.cpu, "memory": settings.memory}, "limits": {"memory": settings.memory}},
        volumeMounts=[DATA, pod.HOME],
    )
