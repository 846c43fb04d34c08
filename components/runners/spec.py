"""A GitLab runner: a release of the official chart, whose manager starts one pod for each job."""

from collections.abc import Iterator, Mapping

from components.concept import Concept
from components.runners.chart import PRODUCT, RunnerChart
from components.runners.jobs import RUNNER_LABEL, Jobs
from components.runners.settings import JobMount, RunnerName, RunnerSettings, runner_token
from components.site import Site
from foxcore.documents.origin import KeyPath
from foxcore.errors import InputError
from foxcore.objects.manifest import PART_OF, Json, Manifest, SecretRef, kube_object, map_at, without_empty
from foxcore.parts.bundle import Bundle, Chart, HelmRelease, Part
from foxcore.settings.mistakes import Mistake, repeated

CHART = Chart("gitlab-runner", "https://charts.gitlab.io", "0.92.0")

# An old runner token has no prefix, and works. So only those that cannot be a runner's are refused.
_OTHER_TOKENS = {"GR1348941": "a registration", "glpat-": "an access", "gldt-": "a deploy", "glptt-": "a trigger"}

# With no rules, the chart would grant every verb on every core resource.
MANAGER_RIGHTS = {
    "events": ["list", "watch"],
    "pods": ["create", "delete", "get", "list", "watch"],
    "pods/attach": ["create", "delete", "get", "patch"],
    "pods/exec": ["create", "delete", "get", "patch"],
    "pods/log": ["get", "list"],
    "secrets": ["create", "delete", "get", "update"],
    "serviceaccounts": ["get"],
    "services": ["create", "get"],
}


_RUNNERS_OWN_VOLUMES = ("repo", "scripts", "logs")


class RunnersConcept(Concept):
    component = "Runner"

    runners: dict[RunnerName, RunnerSettings]

    @property
    def enabled(self) -> dict[str, RunnerSettings]:
        return {name: runner for name, runner in self.runners.items() if runner.enabled}

    def parts(self, site: Site) -> Iterator[Part]:
        for name, runner in self.enabled.items():
            bundle = describe_runner(name, runner, site)
            outputs = {"release": bundle.releases[0].name, "concurrent": bundle.releases[0].values.get("concurrent")}
            yield Part(
                bundle.manifests,
                bundle.releases,
                name=f"runner-{name}",
                type=self.component,
                after=("minio",),
                outputs=without_empty(outputs),
            )

    def conflicts(self, site: Site) -> Iterator[Mistake]:
        yield from repeated("secret", ((("runners", name), runner_token(name)) for name in self.enabled))
        for name, runner in self.enabled.items():
            if runner.values is None:
                yield from _unusable_volumes(("runners", name, "volumes"), runner.volumes)
                for secret in sorted(set(runner.secrets) & {*runner.volumes, *_RUNNERS_OWN_VOLUMES}):
                    problem = f"A job already has a volume named {secret}. Give the Secret another name."
                    yield Mistake(("runners", name, "secrets"), problem)

    @classmethod
    def secret_keys(cls, stack: Json) -> Iterator[str]:
        return map(runner_token, map_at(stack, "runners"))

    def lacking_secrets(self, secrets: Mapping[str, str]) -> dict[str, str]:
        lacking = {}
        for name in self.enabled:
            key, wanted = runner_token(name), f"its glrt- token from GitLab, or set runners.{name}.enabled to false"
            if not secrets.get(key):
                lacking[key] = wanted
            elif kind := next((kind for start, kind in _OTHER_TOKENS.items() if secrets[key].startswith(start)), None):
                lacking[key] = f"this is {kind} token. The runner needs {wanted}"
        return lacking


def _unusable_volumes(at: KeyPath, volumes: Mapping[str, JobMount]) -> Iterator[Mistake]:
    yield from repeated("path", (((*at, claim, "path"), mount.path.rstrip("/")) for claim, mount in volumes.items()))
    for claim in volumes:
        if "." in claim or len(claim) > 63 or claim in _RUNNERS_OWN_VOLUMES:
            yield Mistake(
                (*at, claim),
                "The runner names a job's volume after its claim, so every job would be refused. The name needs "
                f"at most 63 characters and no dot, and cannot be one of {', '.join(_RUNNERS_OWN_VOLUMES)}.",
            )


def describe_runner(name: str, settings: RunnerSettings, site: Site) -> Bundle:
    origin = site.stack_file.of("runners", name)
    token = runner_token(name)
    token_secret = f"gitlab-runner-{name}-token"
    jobs = Jobs(name, settings, site, account=f"gitlab-runner-{name}-jobs")

    values = settings.final_values(_values(jobs, token, token_secret))
    job_values = values.get("runners") or {}
    if not isinstance(job_values, dict):
        raise InputError(f"{origin.at()}: runners.{name}: The Helm value `runners` must be a map.")
    if not job_values.get("secret"):
        values["runnerToken"] = SecretRef(token)  # An adopted release that was given its token with --set.
    release = HelmRelease(
        name=settings.release or f"gitlab-runner-{name}",
        namespace=site.namespace,
        product=PRODUCT,
        chart=settings.chart.over(CHART),
        values=values,
        origin=origin,
        lifecycle=settings.lifecycle,
        wait=False,  # The old manager stays until its jobs end, which can take hours.
        reader=RunnerChart(),
    )
    if settings.values is not None:
        return Bundle(releases=(release,))
    # The chart mounts both keys, and a missing one would block the pod.
    token_data = {"runner-token": SecretRef(token), "runner-registration-token": ""}
    bodies = [
        kube_object("v1", "Secret", token_secret, site.namespace, type="Opaque", stringData=token_data),
        kube_object("v1", "ServiceAccount", jobs.account, site.namespace, automountServiceAccountToken=False),
        _scrape_policy(name, site),
    ]
    return Bundle(tuple(Manifest(body, origin) for body in bodies), (release,))


def _values(jobs: Jobs, token: str, token_secret: str) -> Json:
    settings, site = jobs.settings, jobs.site
    cache_key = site.store.runners_key
    return without_empty(
        {
            "gitlabUrl": settings.gitlab_url,
            "replicas": 1,
            # Otherwise a manager that stops would delete a runner with an old token from GitLab.
            "unregisterRunners": False,
            "concurrent": jobs.concurrent,
            "terminationGracePeriodSeconds": settings.longest_job_hours * 3600,
            **site.pools[settings.manager_pool].placement,
            "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "512Mi"}},
            "imagePullSecrets": site.image_pull_secrets,
            "podLabels": PART_OF,
            # The manager reads its keys once, at start, and the chart does not watch a Secret that it did not make.
            "podAnnotations": {
                "foxhunt.io/token-fingerprint": SecretRef(token, "fingerprint"),
                **site.store.restart_on,
            },
            "metrics": {"enabled": True},
            "serviceAccount": {"create": True},
            "rbac": {
                "create": True,
                "rules": [
                    {"apiGroups": [""], "resources": [resource], "verbs": verbs}
                    for resource, verbs in MANAGER_RIGHTS.items()
                ],
            },
            "runners": {
                "secret": token_secret,
                "jobNamespace": site.namespace,
                "cache": {"secretName": cache_key.secret},
                "config": jobs.config_toml(),
            },
        }
    )


def _scrape_policy(name: str, site: Site) -> Json:
    """Prometheus may connect to the runner's jobs, on whichever port they announce. Nothing else may."""
    spec = {
        "podSelector": {"matchLabels": {RUNNER_LABEL: name}},
        "policyTypes": ["Ingress"],
        "ingress": [{"from": [site.prometheus]}],
    }
    return kube_object("networking.k8s.io/v1", "NetworkPolicy", f"gitlab-runner-{name}-jobs", site.namespace, spec=spec)
