"""The foxhunt platform. The stack file says what it holds; this file says in which order it is built."""

from components.argo.component import Argo
from components.backup.component import Backup
from components.charts.component import declare_charts
from components.cluster.component import Cluster, Namespace
from components.minio.component import Minio
from components.monitoring.component import Monitoring
from components.program import checked_stack, export_outputs
from components.registry.component import Registry
from components.runners.component import Runner
from components.secrets.component import TeamSecrets
from components.storage.component import Storage
from components.team.component import TeamManifests
from components.workflows.component import Workflows

# Raises unless every pod can run and reach its data. Nothing may be declared above this line.
stack = checked_stack(__file__)
platform, secrets = stack.platform, stack.secrets

cluster = Cluster("cluster", platform.cluster)
namespace = Namespace("namespace", platform.namespace, opts=cluster.after())
registry = [Registry("registry", platform.registry, cluster.after(namespace))] if platform.registry else []
prerequisites = TeamManifests("team-prerequisites", platform.team_prerequisites, opts=cluster.after(namespace))
team_secrets = TeamSecrets("secrets", platform.part("secrets"), secrets, cluster.after(namespace, prerequisites))
storage = Storage("storage", platform.storage, opts=cluster.after(namespace, prerequisites))

minio = Minio("minio", platform.minio, secrets, cluster.after(storage, team_secrets, *registry))
if platform.backup:
    Backup("backup", platform.backup, secrets, cluster.after(minio))
argo = Argo("argo", platform.argo, secrets, cluster.after(minio))
if platform.monitoring:
    Monitoring("monitoring", platform.monitoring, secrets, cluster.after(namespace))
charts = declare_charts(platform.parts, secrets, cluster.after(minio))
workflows = Workflows("workflows", platform.workflows, secrets, cluster.after(argo, *charts))
for name, runner in platform.runners.items():
    Runner(f"runner-{name}", runner, secrets, cluster.after(minio))
TeamManifests("team-workloads", platform.team_workloads, opts=cluster.after(workflows))

export_outputs(platform, cluster)
