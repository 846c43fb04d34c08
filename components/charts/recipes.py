"""What an entry of `charts` can install by name: a pinned source, and the values that fit it to the stack."""

from collections.abc import Callable
from dataclasses import dataclass

import yaml

from components.site import Site
from foxcore.objects.manifest import Json
from foxcore.placement.pool import Pool
from foxcore.settings.resource import merged


@dataclass(frozen=True)
class Recipe:
    entry: Json
    """Its source, namespace and pool, as the stack file would have them."""
    values: Callable[[Pool, str, Site], Json] = lambda pool, namespace, site: {}
    """A chart's values, for the entry's pool and namespace."""

    def under(self, written: Json) -> Json:
        """What the stack file says wins. A source of another sort replaces the recipe's, but for a chart's version."""
        entry, chart = dict(self.entry), written.get("chart")
        if "chart" in entry and isinstance(chart, dict) and {"path", "repository"} & set(chart):
            address = str(chart.get("path") or "")
            kept = ("version",) if address.startswith("oci://") else () if address else ("name", "version")
            entry["chart"] = {key: value for key, value in entry["chart"].items() if key in kept}
        return merged(entry, {key: value for key, value in written.items() if value is not None or key not in entry})


def _kueue_values(pool: Pool, namespace: str, site: Site) -> Json:
    others = {"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["kube-system", namespace]}
    config = {
        "apiVersion": "config.kueue.x-k8s.io/v1beta2",
        "kind": "Configuration",
        # With the chart's own list, no pod, Deployment or StatefulSet can be created while Kueue is down.
        "integrations": {"frameworks": ["batch/job", "kubeflow.org/mpijob"]},
        # The webhook for Jobs always fails closed. This at least keeps it out of kube-system.
        "managedJobsNamespaceSelector": {"matchExpressions": [others]},
    }
    return {"controllerManager": pool.placement, "managerConfig": {"controllerManagerConfigYaml": yaml.dump(config)}}


def _prometheus_values(pool: Pool, namespace: str, site: Site) -> Json:
    def placed(cpu: str, memory: str, most_memory: str) -> Json:
        resources = {"requests": {"cpu": cpu, "memory": memory}, "limits": {"memory": most_memory}}
        return {**pool.placement, "resources": resources}

    storage = {"storageClass": site.storage_classes[pool.zone]}
    values = {
        "server": {
            **placed("200m", "1Gi", "2Gi"),
            "persistentVolume": storage | {"size": "20Gi"},
            "retentionSize": "16GB",
        },
        "alertmanager": {**placed("10m", "64Mi", "256Mi"), "persistence": storage},
        "kube-state-metrics": placed("10m", "64Mi", "512Mi"),
        "prometheus-node-exporter": {"enabled": False},
        "prometheus-pushgateway": {"enabled": False},
    }
    if not site.monitoring:
        return values
    # Mounted and not written into the values, so that a new runner or schedule does not make the lock stale.
    folder, volume = "/etc/foxhunt", {"name": "alerts", "configMap": {"name": site.monitoring.config_map}}
    mount = {"extraVolumeMounts": [{"name": "alerts", "mountPath": folder, "readOnly": True}]}
    charts_own = [f"/etc/config/{name}" for name in ("recording_rules.yml", "alerting_rules.yml", "rules", "alerts")]
    alerts = {
        "server": {"extraVolumes": [volume], **mount},
        "configmapReload": {"prometheus": {"extraVolumeDirs": [folder], **mount}},
        "serverFiles": {"prometheus.yml": {"rule_files": [*charts_own, f"{folder}/{site.monitoring.rules_file}"]}},
    }
    return merged(values, alerts)


RECIPES = {
    "mpi-operator": Recipe(
        {
            "manifest": {
                "url": "https://raw.githubusercontent.com/kubeflow/mpi-operator/v0.8.2/deploy/v2beta1/mpi-operator.yaml",
                "sha256": "a7eafe901bebde1410ae0448c2d1ada214a64b2686f6aa44e74eff978573033f",
            },
            "pool": "platform",
        }
    ),
    "kueue": Recipe(
        {
            "chart": {"path": "oci://registry.k8s.io/kueue/charts/kueue", "version": "0.17.8"},
            "namespace": "kueue-system",
            "pool": "platform",
        },
        _kueue_values,
    ),
    "prometheus": Recipe(
        {
            "chart": {
                "repository": "https://prometheus-community.github.io/helm-charts",
                "name": "prometheus",
                "version": "29.27.0",
            },
            "pool": "platform",
        },
        _prometheus_values,
    ),
}
