import yaml

from foxcore.rules.check import check
from tests.support.stacks import find, prod_platform

LOCKED = {"workflows.lockTeamTemplates": True}
LOCK = {"name": "claim-training-data-pvc"}


def team_template(step=None, **spec):
    mounts = [{"name": "data", "mountPath": "/data"}]
    container = {"image": "example.org/backtest:1", "command": ["backtest"], "volumeMounts": mounts}
    selector = {"k8s.scaleway.com/pool-name": "ci-compile"}
    spec = {
        "entrypoint": "backtest",
        "volumes": [
            {"name": "data", "persistentVolumeClaim": {"claimName": "training-data-pvc"}},
            {"name": "unused", "persistentVolumeClaim": {"claimName": "bin-cache"}},
        ],
        "templates": [{"name": "backtest", "nodeSelector": selector, "container": container, **(step or {})}],
        **spec,
    }
    return {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "WorkflowTemplate",
        "metadata": {"name": "theirs"},
        "spec": spec,
    }


def step_locks(body):
    deployed = find(prod_platform(LOCKED, yaml.dump(body)), body["kind"], "theirs")["spec"]
    return deployed.get("workflowSpec", deployed)["templates"][0].get("synchronization")


def test_the_setting_gives_a_step_the_lock_that_the_rules_miss():
    text = yaml.dump(team_template())
    assert check(prod_platform(team=text)) and not check(prod_platform(LOCKED, text))
    assert step_locks(team_template()) == {"mutexes": [LOCK]}


def test_their_own_locks_are_kept_and_none_is_taken_twice():
    own = {"mutexes": [{"name": "own"}]}
    assert step_locks(team_template({"synchronization": own})) == {"mutexes": [{"name": "own"}, LOCK]}
    assert step_locks(team_template({"synchronization": {"mutexes": [LOCK]}})) == {"mutexes": [LOCK]}
    assert step_locks(team_template(synchronization={"mutexes": [LOCK]})) is None


def test_a_daemon_takes_no_lock():
    assert step_locks(team_template({"daemon": True})) is None


def test_a_cron_workflow_is_locked_too():
    body = team_template()
    body |= {"kind": "CronWorkflow", "spec": {"schedules": ["0 1 * * *"], "workflowSpec": body["spec"]}}
    assert step_locks(body) == {"mutexes": [LOCK]}


def test_an_inline_step_is_locked_unless_the_template_that_calls_it_holds_the_lock():
    def inline_locks(**caller):
        body = team_template()
        [work] = body["spec"]["templates"]
        body["spec"]["templates"] = [{"name": work.pop("name"), "steps": [[{"name": "a", "inline": work}]], **caller}]
        [deployed] = find(prod_platform(LOCKED, yaml.dump(body)), body["kind"], "theirs")["spec"]["templates"]
        return deployed["steps"][0][0]["inline"].get("synchronization")

    assert (inline_locks(), inline_locks(synchronization={"mutexes": [LOCK]})) == ({"mutexes": [LOCK]}, None)
