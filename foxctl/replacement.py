"""Which changes replace a resource. The merge request report and the simulated Scaleway both read this one table.

The Scaleway rows come from the source of Scaleway's Terraform provider, and have not been tried on a live account.
The Kubernetes rows come from the source of Pulumi's Kubernetes provider.
"""

from collections.abc import Mapping
from typing import Any

from foxcore.catalog.node_types import canonical
from foxcore.objects.manifest import value_at

CLUSTER = "scaleway:kubernetes/cluster:Cluster"
POOL = "scaleway:kubernetes/pool:Pool"
ACL = "scaleway:kubernetes/acl:Acl"
VPC = "scaleway:network/vpc:Vpc"
PRIVATE_NETWORK = "scaleway:network/privateNetwork:PrivateNetwork"
VOLUME = "scaleway:block/volume:Volume"
SNAPSHOT = "scaleway:block/snapshot:Snapshot"
REGISTRY = "scaleway:registry/namespace:Namespace"
IAM_APPLICATION = "scaleway:iam/application:Application"
IAM_POLICY = "scaleway:iam/policy:Policy"
IAM_API_KEY = "scaleway:iam/apiKey:ApiKey"
PROJECT = "scaleway:account/project:Project"
BUCKET = "scaleway:object/bucket:Bucket"
BUCKET_POLICY = "scaleway:object/bucketPolicy:BucketPolicy"
HELM_RELEASE = "kubernetes:helm.sh/v3:Release"

_REPLACED_BY = {
    CLUSTER: "cni region projectId podCidr serviceCidr serviceDnsIp privateNetworkId",
    POOL: "zone region name nodeType clusterId rootVolumeType rootVolumeSizeInGb containerRuntime placementGroupId"
    " publicIpDisabled privateNetworkId userData",
    ACL: "clusterId region",
    VPC: "region projectId",
    PRIVATE_NETWORK: "vpcId ipv4Subnet ipv6Subnets region projectId",
    VOLUME: "zone snapshotId projectId",
    SNAPSHOT: "zone volumeId projectId",
    REGISTRY: "name region projectId",
    IAM_API_KEY: "applicationId userId expiresAt",
    BUCKET: "name region projectId objectLockEnabled",
    BUCKET_POLICY: "region projectId",
    HELM_RELEASE: "name namespace",
    "kubernetes:core/v1:PersistentVolumeClaim": "spec.storageClassName spec.accessModes spec.volumeName spec.selector",
    "kubernetes:core/v1:PersistentVolume": "spec.csi spec.hostPath spec.local spec.nfs",
    "kubernetes:core/v1:Service": "spec.clusterIP",
    "kubernetes:core/v1:ResourceQuota": "spec.scopes",
    # Unless the provider sets enableSecretMutable or enableConfigMapMutable: see `replacing_fields`.
    "kubernetes:core/v1:Secret": "type data stringData",
    "kubernetes:core/v1:ConfigMap": "data binaryData",
    "kubernetes:storage.k8s.io/v1:StorageClass": "parameters provisioner",
    "kubernetes:batch/v1:Job": "spec.template spec.selector spec.completions spec.parallelism",
    "kubernetes:apps/v1:Deployment": "spec.selector",
    "kubernetes:apps/v1:DaemonSet": "spec.selector",
    "kubernetes:apps/v1:StatefulSet": "spec.selector spec.serviceName spec.volumeClaimTemplates"
    " spec.podManagementPolicy spec.revisionHistoryLimit",
    "kubernetes:rbac.authorization.k8s.io/v1:RoleBinding": "roleRef",
    "kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding": "roleRef",
}
_CONTENT = ("data", "stringData", "binaryData")


def replacing_fields(
    type_token: str, old: Mapping[str, Any], new: Mapping[str, Any], *, mutable_content: bool = False
) -> list[str]:
    """The dotted paths whose change from the `old` inputs to the `new` forces a replacement.

    `mutable_content` says that the Kubernetes provider updates the content of Secrets and ConfigMaps in place.
    """
    paths = _REPLACED_BY.get(type_token, "").split()
    if type_token.startswith("kubernetes:") and type_token != HELM_RELEASE:
        paths = ["metadata.name", "metadata.namespace", *paths]
    if mutable_content and not old.get("immutable"):
        paths = [path for path in paths if path not in _CONTENT]
    changed = [
        path for path in paths if not same_value(path, value_at(old, *path.split(".")), value_at(new, *path.split(".")))
    ]
    if type_token == VOLUME and _shrinks(old.get("sizeInGb"), new.get("sizeInGb")):
        changed.append("sizeInGb")
    return changed


def same_value(path: str, old: Any, new: Any) -> bool:
    if path == "nodeType":
        return canonical(str(old)) == canonical(str(new))
    return bool(old == new or not (old or new))


def _shrinks(old: Any, new: Any) -> bool:
    return isinstance(old, int | float) and isinstance(new, int | float) and new < old
