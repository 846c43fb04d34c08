"""What the last line claims, and what no output shows."""

import json

import pytest

from foxcore.rules.survey import Survey
from foxcore.rules.verdict import Verdict
from tests.support.cli import foxctl
from tests.support.stacks import write_project
from tests.support.workloads import (
    as_yaml,
    container,
    kube,
    on,
    pod,
    small_platform,
    step,
    steps,
    stored,
    task,
    workflow,
)

HERE = on("platform")
TOKEN = "glpat-" + "a1B2" * 5


@pytest.fixture
def run(tmp_path):
    def run(*arguments, objects=(), settings=None, program=""):
        write_project(tmp_path, settings, {"team.yaml": as_yaml(*objects)})
        with (tmp_path / "__main__.py").open("a") as file:
            file.write(program)
        return foxctl(*arguments, cwd=tmp_path)

    return run


def doubts(result):
    return {
        each["name"]: each["rules"] for each in json.loads(result.stdout)["proof"]["workloads"] if not each["proved"]
    }


def needing(secret):
    return pod(container(envFrom=[{"secretRef": {"name": secret}}]), name="needy", **HERE)


def test_every_pod_is_claimed_beside_advice_and_counts_the_teams_workloads(run):
    before = json.loads(run("check", "--json").stdout)["proof"]["proved"]
    result = run("check", objects=[pod(container(env=[{"name": "DB_PASS", "value": "hunter2"}]), **HERE)])
    assert result.stdout.endswith(
        f"0 errors, 1 warning. Proved: every pod of {before + 1} workloads can run and reach its data.\n"
    )


def test_a_finding_about_what_a_workload_needs_counts_against_that_workload_alone(run):
    assert doubts(run("check", "--json", objects=[needing("absent"), pod(name="fine", **HERE)])) == {
        "Pod/needy": ["undeclared-reference"]
    }


def proof(*objects):
    return Verdict.of(Survey(small_platform(*objects))).proof.to_json()


@pytest.mark.parametrize(("kind", "field"), [("LimitRange", "limits"), ("ResourceQuota", "hard")])
def test_a_fault_in_a_policy_puts_the_workloads_of_its_namespace_in_doubt(kind, field):
    found = proof(kube(kind, spec={field: 1}), pod(**on("small")))
    assert {"name": "Pod/it", "proved": False, "rules": ["invalid-field"]} in found["workloads"]
    assert (found["everyPod"], found["otherRules"]) == (False, [])


def test_what_any_of_a_workflows_pods_needs_can_put_it_in_doubt():
    needy = task("needy", container(envFrom=[{"secretRef": {"name": "absent"}}]), **on("small"))
    found = proof(workflow(steps(step("needy"), step()), needy, task(**on("small"))))
    assert {"name": "Workflow/it", "proved": False, "rules": ["undeclared-reference"]} in found["workloads"]


def test_a_fault_in_no_workload_hides_none_that_is_in_one():
    found = proof(kube("ConfigMap") | {"data": ["a"]}, kube("Note", api_version="a.org/v1"), pod(**on("smal")))
    assert (found["notProved"], found["otherRules"]) == (1, ["invalid-field", "unchecked-kind"])


@pytest.mark.parametrize("command", ["check", "preview"])
def test_a_waiver_passes_and_proves_nothing(run, command):
    waivers = [{"rule": "undeclared-reference", "object": "Secret/absent", "reason": "It comes later."}]
    result = run(command, objects=[needing("absent")], settings={"waivers": waivers})
    assert result.status == 0 and "every pod" not in result.stdout
    assert result.stdout.endswith("Not proved: 1 (Pod/needy).\n")


def test_a_workflow_whose_steps_are_in_an_external_template_is_not_proved(run):
    caller = stored(
        {"name": "main", "steps": [[{"name": "a", "templateRef": {"name": "theirs", "template": "a"}}]]}, name="caller"
    )
    result = run("check", "--json", objects=[caller], settings={"external.templates": ["theirs"]})
    assert doubts(result) == {"WorkflowTemplate/caller": ["external-template"]}


def test_a_quota_puts_in_doubt_the_workloads_on_that_node_type(run):
    found = doubts(run("check", "--json", settings={"gpuQuota": {"L40S-1-48G": 1}}))
    assert found["WorkflowTemplate/nsys-test"] == ["gpu-quota"] and "Deployment/minio" not in found


def test_a_fault_in_what_no_workload_names_still_stops_the_claim(run):
    result = run("check", objects=[kube("ConfigMap", "odd") | {"data": ["a"]}])
    assert "every pod" not in result.stdout and "unless invalid-field stops them" in result.stdout


@pytest.mark.parametrize("command", ["check", "preview"])
@pytest.mark.parametrize(("flags", "settings"), [(["--strict"], None), ([], {"strict": True})])
def test_strict_fails_on_a_warning_and_only_then(run, command, flags, settings):
    assert run(command, *flags, settings=settings).status == 0
    assert run(command, *flags, objects=[pod(container(image="busybox"), **HERE)], settings=settings).status == 1


@pytest.mark.parametrize(
    ("resource", "named"),
    [
        ('k8s.batch.v1.Job("own", spec=k8s.batch.v1.JobSpecArgs(template={}), opts=opts)', ["Job/own"]),
        ('k8s.helm.v4.Chart("own", chart="redis", opts=opts)', ["Chart/own"]),
        ('k8s.yaml.v2.ConfigFile("own", file="own.yaml", opts=opts)', ["ConfigFile/own"]),
        (
            'CustomResource("own", "example.org/v1", "Db", spec={"nodeSelector": cluster.kubeconfig}, opts=opts)',
            ["Db/own"],
        ),
        ('CustomResource("own", "example.org/v1", "Note", spec={"text": "a"}, opts=opts)', []),
        ('k8s.core.v1.ConfigMap("own", opts=opts)', []),
    ],
)
def test_a_workload_that_the_program_declares_itself_is_not_proved(run, resource, named):
    imports = "import pulumi_kubernetes as k8s\nfrom pulumi_kubernetes.apiextensions import CustomResource"
    result = run("preview", "--json", program=f"{imports}\nopts = cluster.after()\n{resource}\n")
    assert doubts(result) == {name: ["unchecked-workload"] for name in named}


def test_findings_that_differ_only_in_their_subject_are_printed_once(run):
    script = "".join(f"echo {{{{workflow.parameters.{name}}}}}\n" for name in ("seed", "fold", "tag"))
    template = stored(task(main=container(command=["sh", "-c", script]), **HERE))
    template["spec"]["arguments"] = {"parameters": [{"name": name, "value": "1"} for name in ("seed", "fold", "tag")]}
    printed = run("check", objects=[template]).stdout
    assert printed.count("[pasted-parameter]") == 1 and "The same goes for fold on line" in printed
    assert len(json.loads(run("check", "--json", objects=[template]).stdout)["findings"]) == 3


def test_a_file_with_no_pool_selector_has_no_row(run):
    assert "pool=" not in run("check", objects=[kube("ConfigMap", "notes")]).stdout


@pytest.mark.parametrize(
    "command", [["render"], ["render", "gitlab-runner-main"], ["preview", "--json"], ["check", "--json"]]
)
def test_no_output_shows_what_the_rules_know_to_be_a_secret(run, command):
    env = [{"name": "DB_PASS", "value": "hunter2"}, {"name": "URL", "value": "postgres://app:correct-horse@db/app"}]
    objects = [
        pod(container(env=env, args=[f"--header={TOKEN}"], image="example.org/staple-battery"), **HERE),
        kube("ConfigMap", "app") | {"data": {"api-key": "staple-battery", "mode": "fast"}},
    ]
    settings = {"runners.main.extraValues": {"runnerRegistrationToken": "registration-value"}}
    result = run(*command, objects=objects, settings=settings)
    assert result.status == 0 and "[secret]" in result.stdout
    secrets = ("hunter2", "correct-horse", TOKEN, "staple-battery", "registration-value")
    assert [secret for secret in secrets if secret in result.stdout + result.stderr] == []


@pytest.mark.parametrize("command", ["check", "preview"])
def test_an_error_about_a_setting_does_not_quote_a_token(run, command):
    result = run(command, settings={"runners.main.cpu": TOKEN})
    assert result.status == 2 and "runners.main.cpu" in result.stderr and TOKEN not in result.stderr
