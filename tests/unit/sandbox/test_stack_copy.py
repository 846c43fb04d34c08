import pytest

from foxcore.documents.yaml_reader import parse_yaml
from foxcore.documents.yaml_scalars import PULUMI
from foxcore.errors import InputError
from foxcore.project import Project
from foxctl.sandbox.engine.stack_copy import CHARTS, StackCopy

RUNNER = {"chart": {"path": str(CHARTS / "gitlab-runner")}}
ARGO = {"chart": {"path": str(CHARTS / "argo-workflows")}}


@pytest.fixture
def copy_of(tmp_path):
    def copy(text, encoding="utf-8"):
        file = tmp_path / "Pulumi.prod.yaml"
        file.write_bytes(text.encode(encoding))
        return StackCopy(Project(tmp_path, "prod", file))

    return copy


def read(text):
    return parse_yaml(text, "copy", PULUMI)[0].data


@pytest.mark.parametrize(
    "value",
    [
        "[on, y, True, ~, 8:30, 2026-12-25, 1234e56, 1.30, 010, 0o17, 1_000, http://host:80]",
        """['1234e56', "on", !!str 1234e56, "", ' padded ', naïve]""",
        "{empty: , base: &base {a: 1}, merged: {<<: *base, b: 2}}",
        "|\n    two\n      lines\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_pulumi_reads_the_copy_as_it_would_the_original(copy_of, value, encoding):
    original = f"config:\n  foxhunt:value: {value}\n".replace("\n", "\r\n")
    copied = read(copy_of(original, encoding).text("salt", {}))
    assert repr(copied["config"]["foxhunt:value"]) == repr(read(original)["config"]["foxhunt:value"])


def test_the_users_secrets_and_secrets_provider_stay_behind(copy_of):
    copy = copy_of("""
secretsprovider: awskms://theirs
encryptedkey: theirs
encryptionsalt: theirs
environment: [theirs]
config:
  minioRootPassword: {secure: theirs}
  scaleway:secretKey: {secure: theirs}
""")
    text = copy.text("ours", dict.fromkeys(copy.secret_keys(chosen=()), "ours"))
    assert read(text) == {
        "encryptionsalt": "ours",
        "config": {
            "minioRootPassword": {"secure": "ours"},
            "scaleway:secretKey": {"secure": "ours"},
            "foxhunt:argo": ARGO,
        },
    }


def test_only_enabled_runners_get_a_token_and_the_git_key_must_be_asked_for(copy_of):
    copy = copy_of("config: {foxhunt:runners: {big-gpu: {}, idle: {enabled: false}}}")
    assert copy.secret_keys(chosen=()) == ["foxhunt:minioRootPassword", "foxhunt:bigGpuRunnerToken"]
    assert "foxhunt:gitSshKey" in copy.secret_keys(chosen=["foxhunt:gitSshKey"])


def test_a_secret_in_clear_is_left_for_the_program_to_report(copy_of):
    assert copy_of("config: {foxhunt:minioRootPassword: oops}").secret_keys(chosen=()) == []


def test_a_local_chart_is_kept_and_any_other_gets_its_stand_in(copy_of, tmp_path):
    copy = copy_of("""
config:
  foxhunt:argo:
  foxhunt:runners:
    pinned: &pinned {pool: a, chart: {version: 0.92.0}}
    merged: {<<: *pinned}
    remote: {chart: {path: "oci://registry.example/runner"}}
    local: {chart: {path: charts/runner}}
  foxhunt:other: *pinned
""")
    assert read(copy.text("salt", {}))["config"] == {
        "foxhunt:argo": ARGO,
        "foxhunt:runners": {
            "pinned": {"pool": "a", **RUNNER},
            "merged": {"pool": "a", **RUNNER},
            "remote": RUNNER,
            "local": {"chart": {"path": str(tmp_path / "charts/runner")}},
        },
        "foxhunt:other": {"pool": "a", "chart": {"version": "0.92.0"}},
    }


def test_a_section_of_the_wrong_shape_reaches_the_program_unchanged(copy_of):
    config = read(copy_of("config: {foxhunt:argo: [1], foxhunt:runners: {main: 3}}").text("salt", {}))["config"]
    assert config == {"foxhunt:argo": [1], "foxhunt:runners": {"main": 3}}


def test_broken_yaml_is_reported_with_its_line(copy_of):
    with pytest.raises(InputError, match=r"Pulumi\.prod\.yaml:3"):
        copy_of("config:\n  a: 1\n  a: 2\n")
