"""MinIO: one server on one volume, reached over plain HTTP by the pods that a NetworkPolicy admits."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from components.concept import Concept
from components.minio import keys, pod
from components.minio.clients import clients_reach_their_buckets
from components.minio.jobs import backup_job, bucket_job, setup_container, setup_secret
from components.minio.rules import images_still_exist, logs_have_no_quota
from components.minio.settings import DEFAULT_ROOT_USER, MINIO_PASSWORD, SHORTEST_MINIO_PASSWORD, MinioSettings
from components.site import CI_JOB_LABELS, ObjectStore, Site, scraped_at
from foxcore.objects.manifest import PART_OF, Json, Manifest, SecretRef, kube_object
from foxcore.parts.bundle import Bundle, Part
from foxcore.placement.pool import NO_SCALE_DOWN
from foxcore.project import NAMESPACE
from foxcore.rules.finding import listing
from foxcore.settings.mistakes import Mistake

NAME = "minio"
PORT = 9000
SELECTOR = {"app.kubernetes.io/name": NAME}
DATA = {"name": "data", "mountPath": "/data"}


@dataclass(frozen=True, kw_only=True)
class MinioPart(Part):
    store: ObjectStore


class MinioConcept(Concept):
    component = "Minio"

    minio: MinioSettings

    def parts(self, site: Site) -> Iterator[Part]:
        store = site.store
        secrets = {"root": keys.ROOT_KEY.secret} | {user.role: user.key.secret for user in keys.USERS}
        yield MinioPart(
            describe_minio(self.minio, site).manifests,
            name="minio",
            type=self.component,
            after=("storage",),
            notes=(f"minio.backup uploads {listing(store.mirrored)} in clear.",) if store.mirrored else (),
            outputs={"endpoint": store.url, "secretNames": secrets} if self.minio.enabled else {},
            checks=(
                partial(images_still_exist, store),
                partial(logs_have_no_quota, self.minio),
                partial(clients_reach_their_buckets, self.minio, store),
            ),
            store=store,
        )

    def conflicts(self, site: Site) -> Iterator[Mistake]:
        minio = self.minio
        if minio.enabled and site.claims[minio.volume].disposable:
            problem = "This volume holds MinIO's objects, and a disposable one may be deleted and recreated empty."
            yield Mistake(("volumes", minio.volume, "disposable"), problem)
        if minio.enabled and minio.adopted and minio.backup:
            problem = "An adopted MinIO gets no backup Job. `foxctl doctor` says how to move it first."
            yield Mistake(("minio", "backup"), problem)

    def exports(self, site: Site) -> Json:
        return {"minioEndpoint": site.store.url, "buckets": sorted(self.minio.buckets)} if self.minio.enabled else {}

    @classmethod
    def secret_keys(cls, stack: Json) -> list[str]:
        return [MINIO_PASSWORD]

    def lacking_secrets(self, secrets: Mapping[str, str]) -> dict[str, str]:
        password = secrets.get(MINIO_PASSWORD)
        if not password:
            return {MINIO_PASSWORD: "a long random password: openssl rand -hex 24"} if self.minio.enabled else {}
        if len(password) < SHORTEST_MINIO_PASSWORD or password != password.strip() or "\n" in password:
            problem = f"MinIO needs one line of {SHORTEST_MINIO_PASSWORD} characters or more, with no padding"
            return {MINIO_PASSWORD: problem}
        return {}


def object_store(settings: MinioSettings, namespace: str = NAMESPACE, *, backed_up: bool = False) -> ObjectStore:
    scoped = keys.scoped_users(settings) if settings.enabled and not settings.adopted else []
    return ObjectStore(
        endpoint=f"{NAME}.{namespace}.svc.cluster.local:{PORT}",
        image=settings.image,
        workflows_key=keys.WORKFLOWS.key,
        runners_key=keys.RUNNERS.key,
        reader_key=keys.ENGINEERS.key,
        restart_on=keys.PASSWORD_FINGERPRINT if settings.enabled and not settings.adopted else {},
        namespace=namespace,
        buckets=tuple(settings.buckets),
        access={
            name: {user.role: getattr(bucket, user.role) for user in scoped}
            for name, bucket in settings.buckets.items()
        },
        claim=settings.volume if settings.enabled else "",
        mirrored=tuple(settings.backup.buckets) if settings.backup and scoped else (),
        backup_keys={access: user.key for access, user in keys.BACKUP_USERS.items() if backed_up and scoped},
    )


def describe_minio(settings: MinioSettings, site: Site) -> Bundle:
    if not settings.enabled:
        return Bundle()
    origin = site.stack_file.of("minio")
    server = [_service(site), _deployment(settings, site)]
    if settings.adopted:
        return Bundle(tuple(Manifest(body, origin) for body in server))
    bodies = [
        *_secrets(settings, site),
        setup_secret(settings, site),
        *([_network_policy(settings, site)] if settings.network_policy else []),
        *server,
    ]
    manifests = [*(Manifest(body, origin) for body in bodies), bucket_job(settings, site)]
    if settings.backup:
        manifests.append(backup_job(settings.backup, settings, site))
    return Bundle(tuple(manifests))


def _secrets(settings: MinioSettings, site: Site) -> list[Json]:
    data = {user.key.secret: user.secret_data for user in (*keys.USERS, *keys.backup_users(site.store))}
    root = keys.ROOT_KEY
    for key in [root, keys.WORKFLOWS.key] if settings.workflows_use_root_key else [root]:
        data[root.secret] |= {key.access_field: settings.root_user, key.secret_field: SecretRef(MINIO_PASSWORD)}
    return [
        kube_object("v1", "Secret", name, site.namespace, labels=SELECTOR, type="Opaque", stringData=values)
        for name, values in data.items()
    ]


def _service(site: Site) -> Json:
    spec = {"selector": SELECTOR, "ports": [{"name": "api", "port": PORT, "targetPort": PORT}]}
    return kube_object("v1", "Service", NAME, site.namespace, labels=SELECTOR, spec=spec)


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
    return kube_object("networking.k8s.io/v1", "NetworkPolicy", NAME, site.namespace, labels=SELECTOR, spec=spec)


def _deployment(settings: MinioSettings, site: Site) -> Json:
    annotations = scraped_at(PORT, "/minio/v2/metrics/cluster")
    # A new name restarts the server. The default is left out, so that a server that has it keeps running.
    if not settings.adopted and settings.root_user != DEFAULT_ROOT_USER:
        annotations["foxhunt.io/root-user"] = settings.root_user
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
            containers=[_server(settings), *([] if settings.adopted else [setup_container(settings, PORT)])],
        ),
    }
    spec = {
        "replicas": 1,
        "strategy": {"type": "Recreate"},  # The volume attaches to one node.
        "selector": {"matchLabels": SELECTOR},
        "template": template,
    }
    return kube_object("apps/v1", "Deployment", NAME, site.namespace, labels=SELECTOR, spec=spec)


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
