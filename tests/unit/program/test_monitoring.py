"""What monitoring adds to a stack. tests/e2e/test_alerts.py has Prometheus evaluate the rules."""

from dataclasses import replace
from datetime import timedelta

import pytest
import yaml

from components.charts.spec import ChartsConcept
from components.loader import load_config
from components.monitoring.spec import MonitoringConcept
from components.wiring import section_of, site_of
from foxcore.errors import InputError
from foxcore.objects.cron import longest_gap
from foxcore.rules.check import check
from foxctl.rendering import render_platform
from tests.support.stacks import ROOT, find, prod_platform, write_project
from tests.unit.test_docs import anchors

ON = {"monitoring.enabled": True}


def rules_of(changes):
    [group] = yaml.safe_load(render_platform(prod_platform(ON | changes), "alerts.yml"))["groups"]
    return {rule["alert"]: rule for rule in group["rules"]}


def training_step(platform):
    return next(
        each
        for each in find(platform, "WorkflowTemplate", "train-multi-seed")["spec"]["templates"]
        if each["name"] == "train"
    )


def with_recipe(folder, changes=None, **entry):
    """The site, the chart's values and monitoring's part. None of them needs a lock."""
    project = write_project(folder, {"charts": {"metrics": {"recipe": "prometheus", **entry}}, **(changes or {})})
    config = load_config(project)
    site = replace(site_of(config.settings, config.origin), project=project)
    [chart] = section_of(config.settings, ChartsConcept).entries(site)
    [part] = section_of(config.settings, MonitoringConcept).parts(site)
    return site, chart.settings.values, part


def test_it_adds_the_rules_and_the_annotations_and_nothing_else():
    off, on = prod_platform(), prod_platform(ON)
    assert off.monitoring is None
    assert check(on) == []
    before = [each.body for each in off.manifests]
    changed = {str(each) for each in on.manifests if each.body not in before}
    assert changed == {"ConfigMap/foxhunt-alerts", "WorkflowTemplate/train-multi-seed"}
    assert "foxctl render alerts.yml" in on.monitoring.notes[0]

    controller, step = on.argo.releases[0].values["controller"], training_step(on)
    assert controller["podAnnotations"]["prometheus.io/port"] == str(controller["metricsConfig"]["port"])
    assert {"name": "METRICS_PORT", "value": step["metadata"]["annotations"]["prometheus.io/port"]} in step[
        "container"
    ]["env"]
    assert training_step(prod_platform(ON | {"monitoring.trainingPort": None})) == training_step(off)


def test_each_alert_links_to_its_entry_and_is_in_the_manual():
    rules = rules_of({"backup.enabled": True})
    links = [rule["annotations"]["runbook_url"].split("#") for rule in rules.values()]
    assert [anchor for page, anchor in links if anchor not in anchors(ROOT / page)] == []
    assert [name for name in rules if f"`{name}`" not in (ROOT / "docs/operate/troubleshooting.md").read_text()] == []


def test_what_is_off_has_no_alert():
    off = {f"{name}.enabled": False for name in ("argo", "workflows", "runners.main", "runners.rl")}
    assert set(rules_of({})) - set(rules_of(off)) == {"RunnerDown", "RunnerRefused", "WorkflowFailed"}
    assert "BackupOverdue" not in rules_of({})


@pytest.mark.parametrize(
    ("runner", "deployment"),
    [
        ({"release": "ci"}, "ci-gitlab-runner"),
        ({"release": "ci", "extraValues": {"nameOverride": "ci"}}, "ci"),
        ({"extraValues": {"fullnameOverride": "builder"}}, "builder"),
    ],
)
def test_a_runner_is_watched_under_the_name_that_its_chart_gives_it(runner, deployment):
    rules = rules_of({f"runners.main.{key}": value for key, value in runner.items()})
    assert f'deployment="{deployment}"' in rules["RunnerDown"]["expr"]


@pytest.mark.parametrize(
    ("schedule", "hours"),
    [("0 1 * * *", 24), ("0 1,4 * * *", 21), ("0 1,23 * * *", 22), ("0 * * * 1-5", 49), ("0 0 31 * *", 61 * 24)],
)
def test_a_backup_is_overdue_only_after_the_longest_gap_of_its_schedule(schedule, hours):
    assert longest_gap(schedule) == timedelta(hours=hours)


def test_the_recipe_loads_the_rules_and_the_policies_admit_it(tmp_path):
    site, values, part = with_recipe(tmp_path, namespace="metrics")
    [rules] = part.manifests
    [volume], [mount] = values["server"]["extraVolumes"], values["server"]["extraVolumeMounts"]
    assert (rules.namespace, rules.name) == ("metrics", volume["configMap"]["name"])
    assert (
        f"{mount['mountPath']}/{next(iter(rules.body['data']))}"
        in values["serverFiles"]["prometheus.yml"]["rule_files"]
    )
    assert site.prometheus["namespaceSelector"]["matchLabels"] == {"kubernetes.io/metadata.name": "metrics"}
    assert "reach nobody" in part.notes[0]


def test_a_new_threshold_needs_no_new_lock(tmp_path):
    assert with_recipe(tmp_path)[1] == with_recipe(tmp_path, {"monitoring.fullPercent": 50})[1]


def test_the_recipe_mounts_nothing_if_monitoring_is_switched_off(tmp_path):
    _, values, part = with_recipe(tmp_path, {"monitoring.enabled": False})
    assert (part.manifests, values["server"].get("extraVolumes")) == ((), None)


def test_a_prometheus_that_the_recipe_would_shut_out_is_a_mistake(tmp_path):
    with pytest.raises(InputError, match="admit only the one that the recipe installs"):
        with_recipe(tmp_path, {"prometheus.namespace": "monitoring"})


def test_render_asks_which_file_is_meant():
    other = "{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs}, data: {alerts.yml: 'groups: []'}}"
    with pytest.raises(InputError, match="ConfigMap/theirs"):
        render_platform(prod_platform(ON, other), "alerts.yml")
