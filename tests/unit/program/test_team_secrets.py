import base64
import json
import tomllib

import pytest

from foxcore.rules.check import check
from foxctl.preview.recorder import plain
from tests.support.cli import foxctl
from tests.support.stacks import find, prod_platform, write_project
from tests.support.workloads import as_yaml, container, on, pod

SECRETS = {
    "wandb": {"keys": {"api-key": "wandbKey"}},
    "mirror": {"registry": {"server": "registry.example.org", "username": "bot", "password": "mirrorToken"}},
}
VALUES = {"wandbKey": "planted-key", "mirrorToken": 'planted "token"'}


def test_each_value_reaches_its_secret_as_a_secret_before_minio(declare):
    declared = declare({"secrets": SECRETS}, secrets=VALUES)
    wandb, mirror = (declared.all("Secret")[name] for name in SECRETS)
    assert plain(wandb.request.object, reveal=True)["stringData"] == {"api-key": "planted-key"}
    config = json.loads(plain(mirror.request.object, reveal=True)["stringData"][".dockerconfigjson"])
    assert base64.b64decode(config["auths"]["registry.example.org"]["auth"]) == b'bot:planted "token"'
    assert mirror.inputs["type"] == "kubernetes.io/dockerconfigjson"
    assert [*wandb.inputs["stringData"].values(), *mirror.inputs["stringData"].values()] == ["[secret]"] * 2
    assert mirror.urn in declared.waits_for(declared.all("Deployment")["minio"])


@pytest.mark.parametrize(("key", "rules"), [("api-key", []), ("apikey", ["missing-key"])])
def test_the_rules_know_its_keys(key, rules):
    user = pod(
        container(env=[{"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "wandb", "key": key}}}]), **on("platform")
    )
    assert [each.rule for each in check(prod_platform({"secrets": SECRETS}, as_yaml(user)))] == rules


def test_a_missing_value_is_asked_for_and_one_in_clear_is_refused_unseen(tmp_path):
    write_project(tmp_path, {"secrets": SECRETS})
    assert {"wandbKey", "mirrorToken"} <= set(
        foxctl("preview", cwd=tmp_path).stdout.replace(",", " ").replace(":", " ").split()
    )
    write_project(tmp_path, {"secrets": SECRETS, "wandbKey": "planted-key"})
    refusal = foxctl("check", cwd=tmp_path).stderr
    assert "wandbKey: This secret is in clear" in refusal and "planted" not in refusal


@pytest.mark.parametrize(
    ("setting", "template", "step"),
    [
        ("trainMultiSeed", "train-multi-seed", "train"),
        ("nsysTest", "nsys-test", "profile"),
        ("build", "ensure-binary", "compile"),
    ],
)
def test_a_step_takes_one_by_name_as_files(setting, template, step):
    platform = prod_platform({"secrets": SECRETS, f"workflows.{setting}.secrets": ["wandb"]})
    [found] = [
        each for each in find(platform, "WorkflowTemplate", template)["spec"]["templates"] if each["name"] == step
    ]
    [mount] = [each for each in found["container"]["volumeMounts"] if each["mountPath"] == "/secrets/wandb"]
    assert {"name": mount["name"], "secret": {"secretName": "wandb"}} in found["volumes"] and check(platform) == []


def test_a_runner_takes_one_by_name_as_files():
    platform = prod_platform({"secrets": SECRETS, "runners.main.secrets": ["wandb"]})
    [runner] = tomllib.loads(platform.runners["main"].releases[0].values["runners"]["config"])["runners"]
    assert runner["kubernetes"]["volumes"]["secret"] == [
        {"name": "wandb", "mount_path": "/secrets/wandb", "read_only": True}
    ]


@pytest.mark.parametrize("setting", ["runners.main.secrets", "workflows.trainMultiSeed.secrets"])
def test_taking_one_that_does_not_exist_is_an_error(setting):
    [finding] = check(prod_platform({"secrets": SECRETS, setting: ["wandbb"]}))
    assert finding.rule == "undeclared-reference" and "'wandb'" in finding.fix
