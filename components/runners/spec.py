"""A GitLab runner: a release of the official chart, whose manager starts one pod for each job."""

from components.errors import InputError
from components.kube.manifest import PART_OF, Json, Manifest, SecretRef, kube_object, without_empty
from components.kube.release import Bundle, Chart, HelmRelease
from components.runners.jobs import RUNNER_LABEL, Jobs
from components.settings.runners import RunnerSettings
from components.settings.secrets import runner_token
from components.site import Site

CHART = Chart("gitlab-runner", "https://charts.gitlab.io", "0.92.0")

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
        product="gitlab-runner",
        chart=settings.chart.over(CHART),
        values=values,
        origin=origin,
        lifecycle=settings.lifecycle,
        wait=False,  # The old manager stays until its jobs end, which can take hours.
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
