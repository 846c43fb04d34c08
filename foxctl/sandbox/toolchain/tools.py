"""Every program that the sandbox runs, and its pin. Each is installed the first time that it is asked for."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from foxctl.sandbox.toolchain.conda import conda_environment
from foxctl.sandbox.toolchain.go import CONDA_GO, GoProgram

KUBERNETES_VERSION = "1.34.3"

_CONTROL_PLANE = (f"kubernetes-server={KUBERNETES_VERSION}", "etcd=3.4.16", "openssl=3")
_CONDA_PROGRAMS = {
    **dict.fromkeys(["etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager", "openssl"], _CONTROL_PLANE),
    "kubectl": (f"kubernetes-client={KUBERNETES_VERSION}",),
    "helm": ("kubernetes-helm=3",),
    "minio": ("minio-server=2025.01.20.14.49.07",),
    "mc": ("minio-client=2025.08.13.08.35.41",),
    "restic": ("restic=0.18.1",),
    "rclone": ("rclone=1.73.3",),
    "prometheus": ("prometheus=2.34.0",),
    "jq": ("jq=1.8",),
}
CONDA_ENVIRONMENTS = sorted({*_CONDA_PROGRAMS.values(), (CONDA_GO,)})
MINIO_PROGRAMS = ("minio", "mc")
BACKUP_PROGRAMS = ("restic", "rclone", "jq")

PULUMI = GoProgram(
    name="pulumi",
    pins="pulumi",
    module="github.com/pulumi/pulumi/pkg/v3",
    package="github.com/pulumi/pulumi/pkg/v3/cmd/pulumi",
    minutes=4,
    linker_flags="-X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=v3.277.0",
)
KUBERNETES_PLUGIN = GoProgram(
    name="pulumi-resource-kubernetes",
    pins="kubernetes",
    module="github.com/pulumi/pulumi-kubernetes/provider/v4",
    package=".",
    minutes=6,
    files={"schema.json": "cmd/pulumi-resource-kubernetes/schema.json"},
)
ARGO_CRDS = "crds.yaml"
ARGO_CONTROLLER = GoProgram(
    name="workflow-controller",
    pins="argo",
    module="github.com/argoproj/argo-workflows/v4",
    package="github.com/argoproj/argo-workflows/v4/cmd/workflow-controller",
    minutes=3,
    files={ARGO_CRDS: "manifests/base/crds/full/argoproj.io_*.yaml"},
)


@dataclass(frozen=True)
class PulumiTools:
    cli: Path
    kubernetes_plugin: Path


def tool(name: str) -> Path:
    """One of the control plane's programs, or kubectl, helm, minio, mc, restic, rclone, jq or prometheus."""
    return conda_environment(*_CONDA_PROGRAMS[name]) / "bin" / name


def pulumi_tools() -> PulumiTools:
    """The user's own Pulumi if it has the Kubernetes plugin, which saves the two long builds."""
    cli, plugin = shutil.which("pulumi"), _users_kubernetes_plugin()
    if cli and plugin:
        return PulumiTools(Path(cli).absolute(), plugin.absolute())
    return PulumiTools(PULUMI.installed(), KUBERNETES_PLUGIN.installed())


def _users_kubernetes_plugin() -> Path | None:
    if on_path := shutil.which(KUBERNETES_PLUGIN.name):
        return Path(on_path)
    home = Path(os.environ.get("PULUMI_HOME") or Path.home() / ".pulumi")
    installed = home.glob(f"plugins/resource-kubernetes-v4.*/{KUBERNETES_PLUGIN.name}")
    return max(installed, key=lambda path: [int(part) for part in re.findall(r"\d+", path.parent.name)], default=None)


def install_tools(*, argo: bool) -> None:
    for name in ("kube-apiserver", "kubectl", "helm", *MINIO_PROGRAMS):
        tool(name)
    pulumi_tools()
    if argo:
        ARGO_CONTROLLER.installed()
