import json

import pytest

from foxcore.placement.pool import GPU
from foxcore.rules.check import check
from tests.support.stacks import prod_platform
from tests.support.workloads import ELSEWHERE, FAR_POOL, findings, on, rules_broken, runner

POOL_KEY = r"k8s\.scaleway\.com/pool-name"
GPU_PATCH = json.dumps({"containers": [{"name": "build", "resources": {"limits": {GPU: 1}}}]})
ON_GPU = f"node_tolerations = {{ '{GPU}' = 'NoSchedule' }}\npod_spec = [{{ name = 'gpu', patch = '{GPU_PATCH}' }}]\n"
FLAG = "feature_flags = { FF_USE_ADVANCED_POD_SPEC_CONFIGURATION = true }"
DATA = "volumes = { pvc = [{ name = 'data', mount_path = '/data', read_only = true }] }\n"


@pytest.mark.parametrize(
    ("pattern", "says"),
    [
        (f"^{POOL_KEY}=small", "small-other"),
        (f"{POOL_KEY}=small$", "other.k8s"),
        (f"^{POOL_KEY}=.+$", "any-pool"),
        (f"^{POOL_KEY}=(small|retired)$", "retired"),
        (r"^([\w./-]+)+=gpu$", "admits other."),
        ("^topology.*", "zone=fr-par-1"),
        (f"^{POOL_KEY}=(small|tainted)$", "does not tolerate team=ci"),
        (f"^{POOL_KEY}=(small|far)$", "choose the pool far"),
    ],
)
def test_a_selector_override_that_can_strand_a_job(pattern, says):
    [finding] = findings(runner(f"node_selector_overwrite_allowed = '{pattern}'"), **FAR_POOL)
    assert finding.rule == "runner-override" and says in finding.message


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (runner("node_tolerations_overwrite_allowed = '.*'"), ["runner-override"]),
        (runner("cpu_request_overwrite_max_allowed = '4'"), ["runner-override"]),
        (runner("cpu_request_overwrite_max_allowed = '3'"), []),
        (runner("node_selector_overwrite_allowed = '('"), ["invalid-field"]),
        (runner("cpu_request = '3'\nhelper_cpu_request = '1'"), ["does-not-fit"]),
        (runner("cpu_request = '2'\ncpu_limit = '1'"), ["invalid-field"]),
        (runner("node_tolerations = { 'team=ci' = '' }", pool="tainted"), []),
        (runner("node_tolerations = { 'team=other' = '' }", pool="tainted"), ["untolerated-taint"]),
        (runner(ON_GPU, "gpu", FLAG), []),
        (runner(ON_GPU, "gpu"), ["ignored-runner-key", "idle-gpu"]),
        (runner(ON_GPU + DATA, "gpu", FLAG, concurrent=2), ["claim-conflict"]),
        (runner(ON_GPU + DATA, "gpu", FLAG + "\nlimit = 1", concurrent=2), []),
        (runner(DATA + "namespace = 'default'"), ["undeclared-reference"]),
        (runner("namespace = 'jobs'"), ["undeclared-reference"]),
        (runner(DATA + "namespace = '{{.Release.Namespace}}'"), []),
        (runner("volumes = { pvc = [{ name = 'cache-$CI_CONCURRENT_ID' }] }"), ["runtime-value"]),
        (runner("image_pull_secrets = ['gone']"), ["undeclared-reference"]),
        (runner("service_account = 'own'", serviceAccount={"create": True, "name": "own"}), []),
        (runner(serviceAccount={"name": "own"}), ["undeclared-reference"]),
        (runner(runnerToken="glrt-abc"), ["plaintext-secret"]),
        (runner(entry="cache = { type = 's3' }"), []),
        (runner(nodeselector={}), ["ignored-runner-key"]),
        (runner("node_selector_overwrite_allowed = '^(?!topology)'"), ["invalid-field"]),
        (runner("cpu_request = 2"), ["invalid-field"]),
        (runner("image_pull_secrets = 'one'"), ["invalid-field"]),
        (runner("[runners.kubernetes.volumes.pvc]\nname = 'data'"), ["invalid-field"]),
        (runner("pod_spec = [{ patch = 'containers: [{name: main}]' }]", entry=FLAG), ["invalid-field"]),
        (runner("pod_spec = [{ patch = 'toleration: []' }]", entry=FLAG), ["near-miss"]),
        (runner(DATA + "namespace = '{{ .Values.jobs }}'"), ["runtime-value"]),
        (runner("image = 'twice'"), ["invalid-field"]),
        (runner("[[runners]]"), ["invalid-field"]),
        (runner("{{- if .Values.x }}"), ["runtime-value"]),
    ],
)
def test_what_the_values_lead_to(values, expected):
    assert sorted(rules_broken(values)) == sorted(expected)


def test_the_top_of_the_toml_counts_only_in_an_overriding_config():
    one, lost = (runner(*each)["runners"]["config"] for each in ((ON_GPU + DATA, "gpu", FLAG), ("", "nowhere")))

    def broken(**runners):
        return rules_broken(runner() | {"runners": runners})

    assert broken(config=f"concurrent = 2\n{one}") == ["ignored-runner-key"]
    assert broken(configOverride=f"concurrent = 2\n{one}") == ["claim-conflict"]
    assert broken(configOverride=one + lost) == ["no-matching-pool"]


def test_findings_point_at_the_line_inside_the_toml():
    text = """\
gitlabUrl: https://gitlab.example.org
concurrent: 1
runners:
  config: |
    [[runners]]
      pre_build_script = '''
        [not.a.table]
      '''
      [runners.kubernetes]
        privilged = false
        [[runners.kubernetes.volumes.pvc]]
          name = "data"
        [[runners.kubernetes.volumes.pvc]]
          name = "gone"
"""
    found = [(each.rule, each.location.line) for each in findings(text)]
    assert found == [("undeclared-reference", 14), ("ignored-runner-key", 10)]


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        ({"argo.extraValues": {"server": on("nowhere")}}, "no-matching-pool"),
        ({"argo.extraValues": {"executor": {"resources": {"requests": {"cpu": "7"}}}}}, "does-not-fit"),
        ({"runners.main.extraValues": {"tolerations": [{"key": "other"}]}}, "untolerated-taint"),
        ({"pools.ci-compile.zone": ELSEWHERE}, "volume-zone"),
    ],
)
def test_the_stack_s_own_helm_values_are_read(change, rule):
    found = check(prod_platform(change))
    assert {(each.rule, each.location.file) for each in found} == {(rule, "Pulumi.prod.yaml")}
