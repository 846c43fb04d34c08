"""The team's real files, as live objects, are adopted whole: none is mistaken for a secret or left behind."""

import yaml

from foxctl.adoption.survey import plan_adoption
from tests.support.clinic import account_of, kapsule_pool
from tests.support.live import bound_claim, cluster_of, node, release, secret, thing
from tests.support.stacks import find, prod_config


def test_the_teams_template_minio_and_runner_are_adopted_unchanged(shared):
    def read(name):
        return list(yaml.safe_load_all((shared / "legacy" / name).read_text()))

    minio = {each["kind"]: each for each in read("minio.yaml")}
    [template], [values] = read("nsys-test-template.yaml"), read("runner-rl-values.yaml")
    token = secret("gitlab-runner-rl", {"runner-token": "glrt-a-live-token"})
    cluster = cluster_of(
        thing("v1", "Namespace", "foxhunt", None),
        node("platform"),
        *(bound_claim(name) for name in prod_config()["volumes"]),
        [minio["Deployment"], minio["Service"], secret("minio-credentials", minio["Secret"]["stringData"]), template],
        [release("gitlab-runner-rl", "gitlab-runner", values | {"runnerToken": "glrt-a-live-token"}, objects=[token])],
        token,
    )
    plan = plan_adoption(cluster, account_of(*map(kapsule_pool, prod_config()["pools"])), "prod", {})
    platform = plan.describe()
    assert list(plan.unmanaged) == ["Secrets, ConfigMaps, accounts and roles"]
    assert find(platform, "Deployment", "minio")["spec"] == minio["Deployment"]["spec"]
    assert find(platform, "WorkflowTemplate", "nsys-test")["spec"] == template["spec"]
    assert platform.releases[0].values | {"runnerToken": None} == values | {"runnerToken": None}
