"""The pods that Argo's chart runs, read from its values."""

from foxcore.argo.pods import secret_keys_in
from foxcore.parts.bundle import ChartReader, HelmRelease
from foxcore.parts.chart_pods import chart_object, chart_step, values_of
from foxcore.placement.landing import Pools
from foxcore.pods.plan import Group
from foxcore.pods.workload import Workload


def read_argo_chart(release: HelmRelease) -> Workload:
    values = values_of(release)
    pull_secrets = values["images"]["pullSecrets"]
    needs = tuple(secret_keys_in(values["artifactRepository"]))
    controller = _labels(release, "workflow-controller", "workflow-controller")
    steps = [chart_step("Argo's controller", values["controller"], release, "service", pull_secrets, needs, controller)]
    if values["server"]["enabled"].value is not False:
        server = _labels(release, "server", "server")
        steps.append(chart_step("Argo's server", values["server"], release, "service", pull_secrets, labels=server))
    if values["crds"]["install"].value is not False and values["crds"]["full"].value is not False:
        job, labels = values["crds"]["upgradeJob"], _labels(release, "crd-install", "crds")
        steps.append(chart_step("Argo's CRD job", job, release, "task", pull_secrets, labels=labels))
    workload = Workload(values.source.object, values, release.namespace, [Group(tuple(steps))])
    account = values["workflow"]["serviceAccount"]
    if account["create"].value is True:
        workload.notes.created.append(chart_object(values, "ServiceAccount", account["name"].text or "argo-workflow"))
    return workload


def _labels(release: HelmRelease, name: str, component: str) -> dict[str, str]:
    values = values_of(release)
    standard = {
        "name": f"{values['nameOverride'].text or 'argo-workflows'}-{name}",
        "instance": release.name,
        "component": component,
        "part-of": "argo-workflows",
        "managed-by": "Helm",
    }
    common = {key: value.text for key, value in values["commonLabels"].entries().items()}
    return {f"app.kubernetes.io/{key}": value for key, value in standard.items()} | {"app": component} | common


class ArgoChart(ChartReader):
    def workloads(self, release: HelmRelease, pools: Pools) -> list[Workload]:
        return [read_argo_chart(release)]
