"""What MinIO's server and its Jobs have in common."""

from pathlib import Path

from components.minio.keys import ROOT_KEY
from components.minio.settings import MinioSettings
from components.site import Site
from foxcore.objects.manifest import Json, without_empty
from foxcore.pods.script import read_script

UID = 1000
NO_PRIVILEGES = {"allowPrivilegeEscalation": False, "readOnlyRootFilesystem": True, "capabilities": {"drop": ["ALL"]}}
HOME = {"name": "home", "mountPath": "/tmp"}


def script(name: str) -> str:
    return read_script(Path(__file__).with_name("scripts") / name)


def from_secret(variable: str, reference: dict[str, str]) -> Json:
    return {"name": variable, "valueFrom": {"secretKeyRef": reference}}


def container(name: str, settings: MinioSettings, env: list[Json], **fields: object) -> Json:
    return {
        "name": name,
        "image": settings.image,
        "env": [
            {"name": "HOME", "value": HOME["mountPath"]},
            from_secret("MINIO_ROOT_USER", ROOT_KEY.access_key_ref),
            from_secret("MINIO_ROOT_PASSWORD", ROOT_KEY.secret_key_ref),
            *env,
        ],
        "securityContext": NO_PRIVILEGES,
        "volumeMounts": [HOME],
        **fields,
    }


def pod_spec(settings: MinioSettings, site: Site, volumes: list[Json], **fields: object) -> Json:
    return without_empty(
        {
            **site.pools[settings.pool].placement,
            "automountServiceAccountToken": False,
            # Otherwise the Service would put MINIO_PORT and the like among MinIO's own variables.
            "enableServiceLinks": False,
            "imagePullSecrets": site.image_pull_secrets,
            "securityContext": {
                "runAsNonRoot": True,
                "runAsUser": UID,
                "runAsGroup": UID,
                "seccompProfile": {"type": "RuntimeDefault"},
            },
            "volumes": [{"name": HOME["name"], "emptyDir": {}}, *volumes],
            **fields,
        }
    )
