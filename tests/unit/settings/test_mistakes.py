"""Each case is the prod stack file with one thing changed, as a person would change it."""

import pytest

from components.config import check_secrets
from components.loader import load_config
from foxcore.errors import InputError
from foxcore.project import Project
from foxcore.settings.mistakes import SettingsError
from tests.support.stacks import PROD, REMOVE, prod_platform

TEXT = PROD.stack_file.read_text()
GITLAB = '{nodeType: PRO2-S, min: 1, max: 1, taints: {gitlab: "true"}}'


@pytest.fixture
def load(tmp_path):
    def load(text):
        file = tmp_path / "Pulumi.prod.yaml"
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(Project(tmp_path, "prod", file))

    return load


def edited(*pairs):
    text = TEXT
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new, 1)
    return text


def line_of(text, fragment):
    return text[: text.index(fragment)].count("\n") + 1


@pytest.mark.parametrize(
    ("old", "new", "key", "problem"),
    [
        ("nodeType: PRO2-S", "nodetype: PRO2-S", "pools.gitlab.nodetype", "Unknown key. Did you mean 'nodeType'?"),
        ("foxhunt:pools", "foxhunt:pols", "pols", "Unknown key. Did you mean 'pools'?"),
        ("foxhunt:cluster", "foxhnt:cluster", "foxhnt:cluster", "Did you mean 'foxhunt:cluster'?"),
        ("readOnly: true", "readonly: true", "runners.rl.volumes.training-data-l4-pvc.readonly", "'readOnly'?"),
        ("PRO2-S,", "PRO-2S,", "pools.gitlab.nodeType", "Did you mean 'PRO2-S'?"),
        ("L40S-1-48G, min", "L40S-1-48G, zone: fr-par-1, min", "pools.ci-training.nodeType", "do: fr-par-2, pl-waw-2"),
        ("PRO2-S,", "PRO2-S, zone: nl-ams-1,", "pools.gitlab.zone", "outside the cluster's region, fr-par"),
        ("zone: fr-par-2", "zone: fr-par2", "zone", "Did you mean 'fr-par-2'?"),
        ("PRO2-S, min: 1", "PRO2-S, min: 3", "pools.gitlab.max", "min (3) is above max (1)"),
        ("PRO2-S, min: 1", "PRO2-S, min: one", "pools.gitlab.min", "Expected a whole number, not the text 'one'"),
        ("PRO2-S, min: 1, max: 1", "PRO2-S, min: 1", "pools.gitlab.max", "This key is required"),
        ('gitlab: "true"', "gitlab: true", "pools.gitlab.taints.gitlab", "YAML read true. Put the value in quotes"),
        ("150Gi", "150GB", "volumes.minio-data-new.size", "Did you mean '150Gi'?"),
        ("150Gi", "lots", "volumes.minio-data-new.size", "'lots' is not a quantity"),
        ("150Gi", "150Mi", "volumes.minio-data-new.size", "from 1G to 10T"),
        ("150Gi", "150", "volumes.minio-data-new.size", "such as 150Gi"),
        ("150Gi", "150Gi, accessMode: ReadWriteMany", "volumes.minio-data-new.accessMode", "block volume cannot"),
        ('"1.36"', "1.40", "cluster.version", "YAML read the number 1.4. Put the value in quotes"),
        ('"1.36"', '"1.34"', "cluster.version", "no longer supports 1.34"),
        ('version: "1.36"', "cni: cillium", "cluster.cni", "Did you mean 'cilium'?"),
        ('version: "1.36"', "cni:", "cluster.cni", "It has no value. Choose from: "),
        ('version: "1.36"', "protect:", "cluster.protect", "Expected true or false, not an empty value"),
        ('version: "1.36"', "allowedIps: [10.0.0.1/8]", "cluster.allowedIps[0]", "host bits set"),
        ('version: "1.36"', "csiZoneLabel: off", "cluster.csiZoneLabel", "true or false, not the text 'off'"),
        ("pool: ci-compile", "pool: ci-compil", "runners.main.pool", "Did you mean 'ci-compile'?"),
        ("sccache-main: {path", "scache-main: {path", "runners.main.volumes.scache-main", "'sccache-main'?"),
        ("/mnt/sccache", '"/mnt/{{ .Values }}"', "runners.main.volumes.sccache-main.path", "not an absolute path"),
        ('version: "1.36"', "allowedIps:", "cluster.allowedIps", "or remove the key to admit all"),
        ('gitlab: "true"', "gitlab: réservé", "pools.gitlab.taints.gitlab", "not a taint's value"),
        ('gitlab: "true"', "gitlab: -x", "pools.gitlab.taints.gitlab", "not a taint's value"),
        ("request: 16Gi", "request: 512m", "runners.main.memory", "m means a thousandth"),
        ("quota: 30Gi", 'quota: "10"', "minio.buckets.foxhunt-sccache.quota", "a bare number counts bytes"),
        ("argo-logs: {", "minio: {", "minio.buckets.minio", "a name that MinIO takes"),
        ("argo-logs: {", "a.-b: {", "minio.buckets.a.-b", "a name that MinIO takes"),
        ("argo-logs: {", "10.0.0.1: {", "minio.buckets.10.0.0.1", "a name that MinIO takes"),
        ("bin-cache: {", "bin..cache: {", "volumes.bin..cache", "not a name"),
        ("pool: ci-compile", f"release: {'r' * 54}\n      pool: ci-compile", "runners.main.release", "53 characters"),
        ("PRO2-S,", "PRO2-S, labels: {k8s.scaleway.com/x: a},", "pools.gitlab.labels", "Scaleway sets"),
    ],
)
def test_a_mistake_is_reported_once_with_its_key_its_line_and_the_remedy(load, old, new, key, problem):
    text = edited((old, new))
    with pytest.raises(SettingsError) as refusal:
        load(text)
    _, reported = str(refusal.value).splitlines()
    assert f"Pulumi.prod.yaml:{line_of(TEXT, old)}: {key}: " in reported
    assert problem in reported


def test_all_mistakes_are_reported_at_once_in_the_order_of_the_file(load):
    text = edited(
        ("150Gi", "big"),
        ("PRO2-XS, min: 1", "PRO2-XS, colour: red, min: 0"),
        (GITLAB, "{nodeType: H100-1-80G, zone: fr-par-3, min: 0, max: 0}"),
        ("pool: ci-compile", "pool: nowhere"),
    )
    with pytest.raises(SettingsError) as refusal:
        load(text)
    assert [mistake.key for mistake in refusal.value.mistakes] == [
        "pools",
        "pools.platform.colour",
        "pools.gitlab.max",
        "pools.gitlab.nodeType",
        "volumes.minio-data-new.size",
        "runners.main.pool",
    ]
    assert "No pool is always on" in refusal.value.mistakes[0].problem


def test_a_default_that_names_a_missing_pool_is_a_mistake_unless_its_section_is_off():
    with pytest.raises(SettingsError, match=r"runners\.rl\.managerPool: No pool is named 'gitlab'"):
        prod_platform({"pools.gitlab": REMOVE})
    assert not prod_platform(
        {"pools.gitlab": REMOVE, "runners.main.enabled": False, "runners.rl.enabled": False}
    ).runners


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.replace("\n", "\r\n"),
        "\ufeff" + TEXT,
        f"---\n{TEXT}",
        f"encryptionsalt: v1:abc\n{TEXT}",
        TEXT.replace("foxhunt:", ""),
        TEXT.replace("max: 2}", "max: 2.0}"),
        TEXT.replace("L40S-1-48G", "l40s_1_48g"),
        TEXT + "  foxhunt:argo:\n",
        TEXT + "  scaleway:profile: work\n",
    ],
    ids=["crlf", "bom", "marker", "salt", "no-prefix", "float", "api-spelling", "empty-section", "provider-setting"],
)
def test_a_file_as_people_save_it_gives_the_same_settings(load, saved):
    assert load(saved).settings == load(TEXT).settings


@pytest.mark.parametrize(
    ("old", "emptied", "explicit"),
    [
        ("data:\n      source: claim", "data:\n      # source: claim", "data: {}"),
        ("knownHosts: []", "knownHosts:", "knownHosts: []"),
        ("otherPools: [ci-training-l40s]", "otherPools:", "otherPools: []"),
        ("sccache-main: {path: /mnt/sccache}", "# sccache-main", "{}"),
        ("argo-logs: {expireAfterDays: 90}", "reports:", "reports: {}"),
        ("foxhunt-sccache: {expireAfterDays: 30, quota: 30Gi}", "foxhunt-sccache:", "foxhunt-sccache: {}"),
    ],
    ids=["section", "list", "list-of-references", "map", "entry", "standard-bucket"],
)
def test_a_section_whose_last_entry_is_gone_is_an_empty_one(load, old, emptied, explicit):
    assert load(edited((old, emptied))).settings == load(edited((old, explicit))).settings


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "is empty"),
        ("- a\n", "A stack file is a map"),
        ("confg:\n  foxhunt:zone: x\n", "Did you mean 'config'?"),
        ("config:\nfoxhunt:zone: x\n", "Indent it under `config:`"),
        (f"{TEXT}---\nconfig: {{}}\n", "only the first document"),
        (f"{TEXT}  zone: fr-par-1\n", "foxhunt:zone is set twice"),
    ],
    ids=["empty", "list", "misspelt", "unindented", "two-documents", "twice"],
)
def test_a_file_that_is_no_stack_file_names_the_cause(load, text, problem):
    with pytest.raises(InputError) as refusal:
        load(text)
    assert problem in str(refusal.value)


def test_missing_secrets_give_one_error_with_the_commands_that_set_them():
    with pytest.raises(InputError) as refusal:
        check_secrets(prod_platform().settings, {"mainRunnerToken": "glrt-x"}, "prod")
    commands = [line.partition("#")[0].strip() for line in str(refusal.value).splitlines()[1:]]
    assert commands == [
        "pulumi config set --secret --stack prod minioRootPassword",
        "pulumi config set --secret --stack prod rlRunnerToken",
    ]


def test_a_password_that_minio_would_refuse_is_reported_without_being_shown():
    settings = prod_platform({"runners": {}}).settings
    check_secrets(settings, {"minioRootPassword": "12345678"}, "prod")
    with pytest.raises(InputError, match="8 characters") as refusal:
        check_secrets(settings, {"minioRootPassword": "1234567"}, "prod")
    assert "1234567" not in str(refusal.value)


@pytest.mark.parametrize(
    ("added", "problem"),
    [
        ("foxhunt:minioRootPassword: hunter2hunter2", "This secret is in clear"),
        ("foxhunt:argo: {extraValues: {token: {secure: hunter2}}}", "makes the whole setting secret"),
        ("foxhunt:rlRunerToken: {secure: hunter2}", "Did you mean 'rlRunnerToken'?"),
    ],
)
def test_a_misplaced_secret_is_refused_without_being_shown(load, added, problem):
    with pytest.raises(SettingsError) as refusal:
        load(f"{TEXT}  {added}\n")
    assert problem in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


def test_a_node_type_can_be_added_or_corrected():
    platform = prod_platform(
        {
            "nodeTypes": {
                "NEW-4C": {"cpus": 4, "memoryGib": 16, "hourlyEur": {"fr-par-2": None}},
                "PRO2-S": {"allocatableCpu": "7900m", "hourlyEur": {"fr-par-2": 1}},
            },
            "pools.platform.nodeType": "NEW-4C",
        }
    )
    new, corrected = platform.pools["platform"], platform.pools["gitlab"]
    assert (new.node_type.cpus, new.node_type.hourly_eur) == (4, {"fr-par-2": None})
    assert (corrected.allocatable.millicpus, corrected.node_type.hourly_eur["fr-par-2"]) == (7900, 1)
    with pytest.raises(SettingsError, match="needs cpus, memoryGib and hourlyEur"):
        prod_platform({"nodeTypes": {"NEW-4C": {"cpus": 4}}})
