"""How the rules read the GitLab runner chart: the stack's releases of it, and the team's values files."""

import re
from dataclasses import replace
from pathlib import Path

from components.runners.contacts import contacts_of_jobs
from components.runners.overrides import pool_variants
from components.runners.pods import Runner, read_runner_manager, read_runners
from components.runners.rules import jobs_stay_in_bounds, runner_keys_take_effect, tokens_stay_out
from foxcore.documents.yaml_reader import Document
from foxcore.parts.bundle import Chart, ChartReader, HelmRelease
from foxcore.placement.landing import Pools
from foxcore.pods.workload import Workload
from foxcore.rules.finding import Finding
from foxcore.rules.survey import Survey

PRODUCT = "gitlab-runner"


class RunnerChart(ChartReader):
    def workloads(self, release: HelmRelease, pools: Pools) -> list[Workload]:
        return [read_runner_manager(release), *(_jobs(runner, pools) for runner in read_runners(release))]

    def findings(self, release: HelmRelease, survey: Survey) -> list[Finding]:
        runners = read_runners(release)
        return [
            *runner_keys_take_effect(runners, survey.platform.kubernetes_version),
            *jobs_stay_in_bounds(runners, survey),
            *tokens_stay_out(runners),
        ]


def _jobs(runner: Runner, pools: Pools) -> Workload:
    if not runner.entry.is_set:
        return Workload(runner.values.source.object, runner.values, runner.release.namespace, [], notes=runner.notes)
    job = replace(runner.job(), contacts=contacts_of_jobs(runner))
    return runner.jobs(job, pool_variants(runner, job, pools))


def is_runner_values(document: Document) -> bool:
    data = document.data
    return isinstance(data, dict) and "kind" not in data and bool(data.keys() & {"gitlabUrl", "runners"})


def release_of(values: Document, namespace: str) -> HelmRelease:
    """Named after its file."""
    name = re.sub(r"[-_.]values$", "", Path(values.origin.file).stem)
    chart = Chart(PRODUCT, repository=None, version=None)
    return HelmRelease(name, namespace, PRODUCT, chart, values.data, values.origin, reader=RunnerChart())
