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
    steps = [chart_step("Argo's controller", values["controller"], release, "service", pull_secrets, needs)]
    if values["server"]["enabled"].value is not False:
        steps.append(chart_step("Argo's server", values["server"], release, "service", pull_secrets))
    if values["crds"]["install"].value is not False and values["crds"]["full"].value is not False:
        steps.append(chart_step("Argo's CRD job", values["crds"]["upgradeJob"], release, "task", pull_secrets))
    workload = Workload(values.source.object, values, release.namespace, [Group(tuple(steps))])
    account = values["workflow"]["serviceAccount"]
    if account["create"].value is True:
        workload.notes.created.append(chart_object(values, "ServiceAccount", account["name"].text or "argo-workflow"))
    return workload


class ArgoChart(ChartReader):
    def workloads(self, release: HelmRelease, pools: Pools) -> list[Workload]:
        return [read_argo_chart(release)]
