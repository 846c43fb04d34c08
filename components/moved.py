"""Keeps the names of earlier releases importable. New code uses the new ones."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

MOVED = {
    "components.catalog": "",
    "components.catalog.allocatable": "foxcore.catalog.allocatable",
    "components.catalog.node_types": "foxcore.catalog.node_types",
    "components.catalog.prices": "foxcore.catalog.prices",
    "components.cost": "",
    "components.cost.amount": "foxcore.cost.amount",
    "components.cost.estimate": "foxcore.cost.estimate",
    "components.cost.monthly": "foxcore.cost.monthly",
    "components.cost.rates": "foxcore.cost.rates",
    "components.cost.runs": "foxcore.cost.runs",
    "components.errors": "foxcore.errors",
    "components.kube": "",
    "components.kube.argo": "",
    "components.kube.argo.expression": "foxcore.argo.expression",
    "components.kube.argo.library": "foxcore.argo.library",
    "components.kube.argo.loops": "foxcore.argo.loops",
    "components.kube.argo.pods": "foxcore.argo.pods foxcore.argo.library",
    "components.kube.argo.scope": "foxcore.argo.scope",
    "components.kube.argo.walk": "foxcore.argo.walk",
    "components.kube.argo.workflow": "foxcore.argo.workflow",
    "components.kube.charts": "foxcore.parts.chart_pods components.argo.pods components.runners.pods",
    "components.kube.embedded": "foxcore.objects.embedded",
    "components.kube.exported": "foxcore.objects.exported",
    "components.kube.field": "foxcore.objects.field",
    "components.kube.go_pattern": "foxcore.objects.go_pattern",
    "components.kube.imports": "foxcore.parts.imports",
    "components.kube.loading": "foxcore.objects.loading components.loader",
    "components.kube.manifest": "foxcore.objects.manifest",
    "components.kube.names": "foxcore.parts.imports",
    "components.kube.origin": "foxcore.documents.origin",
    "components.kube.patch": "foxcore.objects.patch",
    "components.kube.plan": "foxcore.pods.plan",
    "components.kube.pod": "foxcore.pods.pod",
    "components.kube.quantity": "foxcore.objects.quantity",
    "components.kube.rbac": "foxcore.objects.rbac",
    "components.kube.release": "foxcore.parts.bundle",
    "components.kube.requests": "foxcore.pods.requests",
    "components.kube.runner": "components.runners.pods",
    "components.kube.stages": "foxcore.objects.stages",
    "components.kube.text_file": "foxcore.documents.text_file",
    "components.kube.workload": "foxcore.pods.workload",
    "components.kube.yaml_reader": "foxcore.documents.yaml_reader",
    "components.kube.yaml_scalars": "foxcore.documents.yaml_scalars",
    "components.placement": "",
    "components.placement.fit": "foxcore.placement.fit",
    "components.placement.labels": "foxcore.placement.labels",
    "components.placement.landing": "foxcore.placement.landing",
    "components.placement.pairing": "foxcore.placement.pairing",
    "components.placement.pool": "foxcore.placement.pool",
    "components.placement.zone_lines": "foxcore.placement.zone_lines",
    "components.project": "foxcore.project",
    "components.rules": "",
    "components.rules.capacity": "foxcore.rules.place.capacity foxcore.rules.place.together",
    "components.rules.catalog": (
        "foxcore.rules.place.scheduling foxcore.rules.place.capacity foxcore.rules.place.sharing "
        "foxcore.rules.place.together "
        "foxcore.rules.start.references components.minio.rules foxcore.rules.accept.spelling foxcore.rules.finding "
        "components.runners.rules foxcore.rules.text foxcore.rules.start.containers foxcore.rules.unknowns "
        "foxcore.rules.waivers"
    ),
    "components.rules.check": "foxcore.rules.check foxcore.rules.escaped",
    "components.rules.containers": "foxcore.rules.start.containers components.minio.rules foxcore.rules.unknowns",
    "components.rules.finding": "foxcore.rules.finding",
    "components.rules.inventory": "foxcore.rules.inventory foxcore.placement.pool",
    "components.rules.landings": "foxcore.rules.landings",
    "components.rules.overrides": "components.runners.overrides",
    "components.rules.references": "foxcore.rules.start.references",
    "components.rules.runner_keys": "components.runners.known_keys",
    "components.rules.runners": "components.runners.rules",
    "components.rules.scheduling": "foxcore.rules.place.scheduling",
    "components.rules.shapes": "foxcore.rules.accept.shapes",
    "components.rules.sharing": "foxcore.rules.place.sharing",
    "components.rules.spelling": "foxcore.rules.accept.spelling",
    "components.rules.survey": "foxcore.rules.survey",
    "components.rules.text": "foxcore.rules.text",
    "components.rules.waivers": "foxcore.rules.waivers",
    "components.settings": "",
    "components.settings.argo": "components.argo.settings",
    "components.settings.bag": "foxcore.settings.bag",
    "components.settings.base": "foxcore.settings.base",
    "components.settings.benchmarks": (
        "components.workflows.nccl.settings components.workflows.gds.settings components.workflows.shared.settings "
        "components.workflows.settings"
    ),
    "components.settings.checks": "foxcore.settings.checks",
    "components.settings.cluster": "components.cluster.settings components.registry.settings",
    "components.settings.conflicts": "components.config",
    "components.settings.minio": "components.minio.settings components.site",
    "components.settings.mistakes": "foxcore.settings.mistakes",
    "components.settings.parse": "components.config",
    "components.settings.pools": "components.cluster.pool_settings",
    "components.settings.prices": "foxcore.settings.prices",
    "components.settings.resource": "foxcore.settings.resource",
    "components.settings.runners": "components.runners.settings",
    "components.settings.schema": "components.schema",
    "components.settings.secrets": (
        "components.minio.settings components.workflows.shared.settings components.runners.settings components.config"
    ),
    "components.settings.stack": "components.stack",
    "components.settings.volumes": "components.storage.settings",
    "components.settings.workflows": (
        "components.workflows.settings components.workflows.shared.settings "
        "components.workflows.ensure_binary.settings components.workflows.nsys_test.settings "
        "components.workflows.train_multi_seed.settings components.workflows.load_data.settings"
    ),
    "components.settings.zones": "foxcore.settings.zones",
    "components.site": "foxcore.project foxcore.design",
    "components.storage.spec": "foxcore.placement.pool",
    "components.team.spec": "foxcore.objects.stages",
    "components.workflows.benchmarks": "",
    "components.workflows.benchmarks.common": "components.workflows.shared.benchmark components.workflows.nccl.spec",
    "components.workflows.benchmarks.gds": "components.workflows.gds.spec",
    "components.workflows.benchmarks.mpi_job": "components.workflows.nccl.mpi_job",
    "components.workflows.benchmarks.nccl": "components.workflows.nccl.spec",
    "components.workflows.benchmarks.presto": "components.workflows.gds.presto",
    "components.workflows.benchmarks.queue": "components.workflows.nccl.queue",
    "components.workflows.benchmarks.scripts": "",
    "components.workflows.benchmarks.scripts.gds_check": "components.workflows.gds.scripts.gds_check",
    "components.workflows.benchmarks.scripts.gds_driver": "components.workflows.gds.scripts.gds_driver",
    "components.workflows.benchmarks.scripts.nccl_log": "components.workflows.nccl.scripts.nccl_log",
    "components.workflows.benchmarks.scripts.nccl_report": "components.workflows.nccl.scripts.nccl_report",
    "components.workflows.benchmarks.scripts.presto_client": "components.workflows.gds.scripts.presto_client",
    "components.workflows.benchmarks.scripts.sidecars": "components.workflows.gds.scripts.sidecars",
    "components.workflows.benchmarks.scripts.suite": "components.workflows.gds.scripts.suite",
    "components.workflows.benchmarks.scripts.worker_env": "components.workflows.gds.scripts.worker_env",
    "components.workflows.benchmarks.spec": "components.workflows.spec",
    "components.workflows.build": "components.workflows.shared.build components.workflows.ensure_binary.spec",
    "components.workflows.data": "components.workflows.shared.data components.workflows.load_data.spec",
    "components.workflows.gpu_pools": "components.workflows.shared.gpu_pools",
    "components.workflows.gpu_run": "components.workflows.shared.gpu_run",
    "components.workflows.images": "components.workflows.shared.images",
    "components.workflows.locks": "components.workflows.shared.locks",
    "components.workflows.parameters": "components.workflows.shared.parameters",
    "components.workflows.profiling": "components.workflows.nsys_test.spec",
    "components.workflows.script": "components.workflows.shared.script",
    "components.workflows.steps": "components.workflows.shared.steps",
    "components.workflows.store": "components.workflows.shared.store",
    "components.workflows.template": "components.workflows.shared.template",
    "components.workflows.training": "components.workflows.train_multi_seed.spec",
    "foxctl.doctor.visit": "foxctl.doctor.gather",
    "foxctl.doctor.volume_move": "foxctl.doctor.old_volumes",
    "foxctl.launch": "foxctl.own_packages",
    "foxctl.live.connection": "foxctl.released",
    "foxctl.live.objects": "foxctl.live.objects",
    "foxctl.live.rooms": "foxctl.live.scheduling",
    "foxctl.live.scaleway": "foxctl.live.scaleway_calls",
    "foxctl.live.sources": "foxctl.live.scaleway foxctl.released",
    "foxctl.live.state": "foxctl.live.state",
    "foxctl.profiles.csv_table": "foxctl.profiles.rows",
    "foxctl.report.change": "foxctl.report.change",
    "foxctl.report.text": "foxctl.words",
    "foxctl.sandbox.scaleway.model": "foxctl.sandbox.scaleway.model",
    "foxctl.sandbox.state": "foxctl.sandbox.state foxctl.sandbox.processes",
}
"""Each module that is gone or has lost names, with the modules that hold them now."""

RENAMED = {
    "components.kube.pod.Mount": "ClaimMount",
    "components.rules.containers.images_can_be_pulled": "images_are_pinned",
    "components.settings.runners.Mount": "JobMount",
    "components.storage.spec.PROVISIONER": "BLOCK_PROVISIONER",
    "foxctl.doctor.visit.visit": "gather_report",
    "foxctl.live.objects.Node": "LiveNode",
    "foxctl.live.state.State": "StackState",
    "foxctl.report.change.State": "ResourceState",
    "foxctl.sandbox.scaleway.model.Node": "SimulatedNode",
    "foxctl.sandbox.state.State": "SandboxState",
}


def _look_up(old: str, name: str) -> Any:
    homes = (vars(import_module(home)) for home in MOVED[old].split())
    if name == "__all__":
        return [each for home in homes for each in home if not each.startswith("_")]
    name = RENAMED.get(f"{old}.{name}", name)
    for home in () if name.startswith("__") else homes:
        if name in home:
            return home[name]
    raise AttributeError(f"module {old!r} has no attribute {name!r}")


class _WithOldNames(SourceFileLoader):
    """Runs the module's file, if it still has one."""

    def exec_module(self, module: ModuleType) -> None:
        if self.path:
            super().exec_module(module)
        vars(module)["__getattr__"] = partial(_look_up, self.name)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name not in MOVED:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:  # A folder that holds only stale bytecode has no origin.
            spec = ModuleSpec(name, None, is_package=not MOVED[name])
        spec.loader = _WithOldNames(name, spec.origin or "")
        return spec


sys.meta_path.insert(0, _Finder())
