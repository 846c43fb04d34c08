"""What a runner's jobs ask for, how many may run at once, and the config.toml that says so."""

import json
from dataclasses import dataclass

import tomli_w

from components.runners.settings import RunnerSettings
from components.site import CACHE_BUCKET, CI_JOB_LABELS, SECRETS_PATH, Site
from foxcore.objects.manifest import Json, without_empty
from foxcore.objects.quantity import parse_quantity
from foxcore.placement.pool import GPU, NO_SCALE_DOWN, POOL_LABEL, ZONE_LABEL, Pool

HELPER_MILLICPUS = 100
HELPER_MEBIBYTES = 128
RUNNER_LABEL = "foxhunt.io/runner"


@dataclass(frozen=True)
class Jobs:
    runner: str
    settings: RunnerSettings
    site: Site
    account: str

    @property
    def pools(self) -> list[Pool]:
        """The pools that a job may run on, its default first."""
        return [self.site.pools[name] for name in dict.fromkeys([self.settings.pool, *self.settings.other_pools])]

    @property
    def gpus(self) -> int:
        return min(1, self.pools[0].node_type.gpus) if self.settings.gpus is None else self.settings.gpus

    @property
    def most_millicpus(self) -> int:
        """The largest request that a job may make: its limit, unless no node could hold that."""
        room = min(pool.allocatable.millicpus for pool in self.pools) - HELPER_MILLICPUS
        return max(1, min(int(parse_quantity(self.settings.cpu.limit) * 1000), room))

    @property
    def most_mebibytes(self) -> int:
        room = min(pool.allocatable.memory_bytes for pool in self.pools) // 2**20 - HELPER_MEBIBYTES
        return max(1, min(int(parse_quantity(self.settings.memory.limit) / 2**20), room))

    @property
    def concurrent(self) -> int:
        """How many jobs can all start at once, whichever pool each chooses and however much each requests."""
        if any(self.site.claims[name].takes_one_pod for name in self.settings.volumes):
            return 1
        if self.settings.volumes:
            # Jobs share the one node that their volumes attach to, and two that chose different pools could not.
            room = self._per_node(self.pools[0]) if len(self.pools) == 1 else 1
        else:
            room = min(self._per_node(pool) * self.site.usable_nodes(pool) for pool in self.pools)
        return max(1, min(room, self.settings.max_jobs or room))

    def _per_node(self, pool: Pool) -> int:
        free = pool.allocatable
        by_cpu = free.millicpus // (self.most_millicpus + HELPER_MILLICPUS)
        by_memory = free.memory_bytes // 2**20 // (self.most_mebibytes + HELPER_MEBIBYTES)
        return min(by_cpu, by_memory, free.gpus // self.gpus if self.gpus else free.pods)

    def config_toml(self) -> str:
        runner = {
            "clone_url": self.settings.gitlab_url,
            # Without the flag the GPU patch is skipped in silence. Set here, a job cannot turn it off.
            "feature_flags": {"FF_USE_ADVANCED_POD_SPEC_CONFIGURATION": True} if self.gpus else None,
            "cache": self._cache(),
            "kubernetes": without_empty(self._pod() | self._resources() | self._placement()),
        }
        # Given the list, tomli_w would write a short entry inline, where the chart expects a [[runners]] header.
        return tomli_w.dumps({"runners": without_empty(runner)}).replace("[runners]\n", "[[runners]]\n", 1)

    def _cache(self) -> Json:
        s3 = {
            "ServerAddress": self.site.store.endpoint,
            "BucketName": CACHE_BUCKET,
            "BucketLocation": "us-east-1",  # MinIO's default. Naming it spares the manager a request.
            "Insecure": True,
            "AuthenticationType": "access-key",
        }
        return {"Type": "s3", "Path": "gitlab-runner", "Shared": True, "s3": s3}

    def _pod(self) -> Json:
        mounts = [
            {"name": claim, "mount_path": mount.path, "read_only": mount.read_only}
            for claim, mount in self.settings.volumes.items()
        ]
        secrets = [
            {"name": name, "mount_path": f"{SECRETS_PATH}/{name}", "read_only": True}
            for name in dict.fromkeys(self.settings.secrets)
        ]
        return {
            "namespace": self.site.namespace,
            "service_account": self.account,
            "automount_service_account_token": False,
            "privileged": False,
            "image": self.settings.image,
            "image_pull_secrets": list(self.site.pull_secrets),
            "runtime_class_name": self.settings.runtime_class,
            "poll_timeout": self.settings.start_timeout_minutes * 60,
            "pod_labels": CI_JOB_LABELS | {RUNNER_LABEL: self.runner},
            "pod_annotations": NO_SCALE_DOWN,
            "pod_annotations_overwrite_allowed": r"^prometheus\.io/(scrape|port|path)=.+$",
            "volumes": without_empty({"pvc": mounts, "secret": secrets}),
        }

    def _resources(self) -> Json:
        cpu, memory = self.settings.cpu, self.settings.memory
        gpus = {GPU: str(self.gpus)}
        patch = {"containers": [{"name": "build", "resources": {"requests": gpus, "limits": gpus}}]}
        # Each limit starts at the most that a job may request, so raising a request alone never gives an invalid pod.
        return {
            "cpu_request": cpu.request,
            "cpu_request_overwrite_max_allowed": f"{self.most_millicpus}m",
            "cpu_limit": cpu.limit,
            "cpu_limit_overwrite_max_allowed": cpu.limit,
            "memory_request": memory.request,
            "memory_request_overwrite_max_allowed": f"{self.most_mebibytes}Mi",
            "memory_limit": memory.limit,
            "memory_limit_overwrite_max_allowed": memory.limit,
            "helper_cpu_request": f"{HELPER_MILLICPUS}m",
            "helper_cpu_limit": "500m",
            "helper_memory_request": f"{HELPER_MEBIBYTES}Mi",
            "helper_memory_limit": "512Mi",
            "pod_spec": [{"name": "gpus", "patch_type": "strategic", "patch": json.dumps(patch)}]
            if self.gpus
            else None,
        }

    def _placement(self) -> Json:
        default = self.pools[0]
        # No job variable reaches the affinity, so the zone holds whatever happens to the selector.
        in_zone = {"match_expressions": [{"key": ZONE_LABEL, "operator": "In", "values": [default.zone]}]}
        required = "required_during_scheduling_ignored_during_execution"
        affinity: Json = {"node_affinity": {required: {"node_selector_terms": [in_zone]}}}
        if self.settings.volumes:
            same_runner = {"match_labels": {RUNNER_LABEL: self.runner}}
            same_node = {"topology_key": "kubernetes.io/hostname", "label_selector": same_runner}
            affinity["pod_affinity"] = {required: [same_node]}

        choice = "^{}=({})$".format(POOL_LABEL.replace(".", r"\."), "|".join(pool.name for pool in self.pools))
        return {
            "node_selector": default.selector,
            "node_selector_overwrite_allowed": choice,
            "node_tolerations": self._tolerations(),
            "affinity": affinity,
        }

    def _tolerations(self) -> dict[str, str]:
        """The runner takes one effect for a key, and an empty one stands for all."""
        effects: dict[str, str] = {}
        for taint in (taint for pool in self.pools for taint in pool.taints_to_tolerate):
            effects[taint.key] = taint.effect if effects.get(taint.key, taint.effect) == taint.effect else ""
        return effects
