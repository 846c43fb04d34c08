"""The runbook of docs/start/adoption.md, from the incident to a healthy cluster, on the real engine."""

import base64
import json
import re
from types import SimpleNamespace

import pytest

from components.minio.settings import MINIO_PASSWORD
from foxcore.placement.pool import ZONE_LABEL
from foxcore.project import Project
from foxctl.doctor.minio import COUNTS_FILE
from foxctl.replacement import POOL, SNAPSHOT, VOLUME
from tests.support.rehearsal import Operator, bindings, by_name, stateful_set
from tests.support.sandbox import succeeded, wait_until
from tests.support.stacks import ROOT

SECRETS = (MINIO_PASSWORD, "mainRunnerToken", "rlRunnerToken")
DATA = ("minio-data-new", "training-data-pvc", "training-data-l4-pvc", "data-gitlab-postgresql-0")


def observe(bench):
    return SimpleNamespace(
        uids=bench.uids(),
        pods=by_name(bench.get("pods"), lambda pod: pod["metadata"]["uid"]),
        pools={pool.name: (pool.id, pool.nodes, pool.properties["version"]) for pool in bench.cloud.all(POOL)},
        claims=bindings(bench),
        specs={
            (each["kind"], each["metadata"]["name"]): each["spec"]
            for each in bench.get("workflowtemplates,deployments,statefulsets,services,pvc")
        },
        labels=by_name(bench.get("pvc,namespaces"), lambda each: each["metadata"].get("labels", {})),
        credentials=bench.get("secret", "minio-credentials")["data"],
    )


@pytest.fixture(scope="module")
def adopted(incident, tmp_path_factory):
    """After `foxctl adopt`, the commands that it prints, and the first `up`."""
    bench, out = incident, tmp_path_factory.mktemp("adopted")
    bench.apply(stateful_set("gitlab-redis", "gitlab"), stateful_set("gitlab-postgresql", "platform", volume=True))
    bench.kubectl("label", "namespace", "foxhunt", "pod-security.kubernetes.io/warn=privileged")
    bench.kubectl("label", "--namespace=foxhunt", "pvc", "training-data-pvc", "backup=nightly")
    wait_until(lambda: all(each["status"].get("readyReplicas") for each in bench.get("statefulsets")))
    secrets = [bench.engine.secret(key) for key in SECRETS]
    for key in SECRETS:
        bench.set_secret(key, "not-the-live-value")
    operator, before = Operator(bench), observe(bench)

    printed = operator.run(f"foxctl adopt --out {out}")
    untouched = observe(bench)
    bench.project = Project(out, "prod", out / "Pulumi.prod.yaml")
    first, *commands, then = printed.stdout.rpartition(":\n")[2].split(" &&\n")
    assert (first.strip(), then.strip()) == (operator.preamble, "foxctl doctor --stack=prod")
    for command in commands:
        operator.run(command.strip())
    return SimpleNamespace(
        bench=bench,
        operator=operator,
        secrets=secrets,
        printed=printed.stdout + printed.stderr,
        written="".join(file.read_text() for file in out.rglob("*.yaml")),
        before=before,
        untouched=untouched,
        after=observe(bench),
        preview=succeeded(bench.preview()),
        state="".join(file.read_text() for file in bench.engine.backend.rglob("*.json")),
    )


@pytest.fixture(scope="module")
def visits(adopted):
    return adopted.operator.repair()


def test_adopt_changes_nothing_and_lists_what_it_leaves(adopted):
    assert adopted.untouched == adopted.before
    assert "StatefulSet foxhunt/gitlab-redis" in adopted.printed
    assert "foxhunt/data-gitlab-postgresql-0: it belongs to StatefulSet" in adopted.printed


def test_the_live_secrets_reach_the_stack_and_no_output_file_or_state_in_clear(adopted):
    assert [adopted.bench.engine.secret(key) for key in SECRETS] == adopted.secrets
    for secret in adopted.secrets:
        for text in (adopted.printed, adopted.written, adopted.state, adopted.operator.ups[0].output):
            assert secret not in text and base64.b64encode(secret.encode()).decode() not in text


def test_the_first_up_deletes_replaces_upgrades_and_restarts_nothing(adopted):
    before, after = adopted.before, adopted.after
    assert {change.op for change in adopted.operator.ups[0].changes} == {"import", "update", "create"}
    assert (after.pods, after.pools, after.credentials) == (before.pods, before.pools, before.credentials)
    assert before.uids.items() <= after.uids.items()
    assert {key: after.specs[key] for key in before.specs} == before.specs
    assert all(labels.items() <= after.labels[name].items() for name, labels in before.labels.items())
    assert adopted.preview.changes == []


def test_doctor_gives_the_steps_in_the_runbooks_order(visits):
    done = [
        (str(number), each["check"]) for number, visit in enumerate(visits, 1) for each in visit if each["commands"]
    ]
    runbook = re.findall(r"^\| (\d) \| `([\w-]+)` \|", (ROOT / "docs/start/adoption.md").read_text(), re.MULTILINE)
    assert list(dict.fromkeys(step for step in done if not step[1].startswith("pending:"))) == runbook
    stuck = [finding["subject"] for finding in visits[0] if finding["check"] == "pending:wrong-zone"]
    assert stuck == ["foxhunt/ensure-binary", "foxhunt/ensure-binary-track-1"]


def test_a_pool_with_pods_is_drained_only_once_a_new_one_has_a_node(adopted, visits):
    commands = adopted.operator.commands

    def first(*words):
        return next(index for index, command in enumerate(commands) if all(word in command for word in words))

    assert first("gitlab-spare", "condition=Ready") < first("kubectl drain", "=gitlab ") < first("pools.gitlab.zone")


def test_in_the_end_every_node_is_in_the_zone_and_the_stuck_pods_are_placed(adopted, visits):
    bench = adopted.bench
    assert {node["metadata"]["labels"][ZONE_LABEL] for node in bench.get("nodes")} == {"fr-par-2"}
    assert {pool.name: pool.properties["zone"] for pool in bench.cloud.all(POOL)} == dict.fromkeys(
        adopted.before.pools, "fr-par-2"
    )
    placed = by_name(bench.get("pods"), lambda pod: pod["spec"].get("nodeName"))
    assert placed["ensure-binary"] and placed["ensure-binary-track-1"] and placed["gitlab-redis-0"]


def test_in_the_end_no_data_was_touched_and_all_of_it_is_safe(adopted, visits):
    bench, now = adopted.bench, observe(adopted.bench)
    assert {name: now.claims[name] for name in adopted.before.claims} == adopted.before.claims
    snapshotted = {snapshot.properties["volumeId"] for snapshot in bench.cloud.all(SNAPSHOT)}
    for name in DATA:
        volume = bench.get("pv", now.claims[name][1])["spec"]
        assert volume["persistentVolumeReclaimPolicy"] == "Retain"
        assert bench.cloud.get(VOLUME, volume["csi"]["volumeHandle"]).id in snapshotted


def test_in_the_end_minio_is_ours_with_its_address_and_keys_and_the_templates_are_the_teams(adopted, visits):
    bench, before, now = adopted.bench, adopted.before, observe(adopted.bench)
    server = now.specs["Deployment", "minio"]["template"]["spec"]
    assert server["securityContext"]["runAsNonRoot"] and "silo" in server["containers"][0]["image"]
    assert now.credentials == before.credentials
    assert now.specs["Service", "minio"]["clusterIP"] == before.specs["Service", "minio"]["clusterIP"]
    assert bench.get("networkpolicies") == []
    templates = [key for key in before.specs if key[0] == "WorkflowTemplate"]
    assert len(templates) == 3 and all(now.specs[key] == before.specs[key] for key in templates)
    state = "".join(file.read_text() for file in bench.engine.backend.rglob("*.json"))
    assert adopted.secrets[0] not in state and before.credentials["root-password"] not in state


def test_minios_objects_were_counted_before_its_move_and_are_there_after_it(adopted, visits):
    [count] = [each for each in adopted.operator.commands if each.endswith(f" | diff {COUNTS_FILE} -")]
    counted = adopted.operator.run(count.rpartition(" | ")[0]).stdout
    assert counted == "foxhunt-binaries 3\nfoxhunt-models 12\nfoxhunt-training-data 5\n"


def test_in_the_end_doctor_is_clean_and_the_preview_is_empty(adopted, visits):
    bench = adopted.bench
    assert adopted.operator.doctor() == []
    assert succeeded(bench.preview()).changes == []
    stack_file = bench.project.stack_file.read_text()
    assert not [word for word in ("importId", "imports:", "waivers:", "protect:", "fr-par-1") if word in stack_file]
    findings = json.loads(bench.foxctl("check", "--json").stdout)["findings"]
    assert [each for each in findings if each["severity"] == "error"] == []
