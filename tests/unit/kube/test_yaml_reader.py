import codecs
import json

import pytest

from foxcore.documents.text_file import MAX_FILE_MIB
from foxcore.documents.yaml_reader import MAX_DEPTH, parse_yaml, read_yaml
from foxcore.documents.yaml_scalars import KUBECTL, PULUMI
from foxcore.errors import InputError

CLEAN = "# é\nkind: Pod\nspec:\n  names:\n    - one\n    - two: |\n        a\n        b\n"


@pytest.mark.parametrize(
    ("written", "kubectl", "pulumi"),
    [
        ("on", True, "on"),
        ("n", False, "n"),
        ("TRUE", True, True),
        ("~", None, None),
        ("8:30", "8:30", "8:30"),
        ("1234e56", 1.234e59, 1.234e59),
        ("1e3", 1000, 1000.0),
        ("1e999", "1e999", "1e999"),
        ("1.30", 1.3, 1.3),
        ("0400", 256, 256),
        ("0o17", 15, 15),
        ("089", 89, 89.0),
        ("-0x1F", -31, -31),
        ("1_000", 1000, 1000),
        ("500m", "500m", "500m"),
        ("=", "=", "="),
        ("'true'", "true", "true"),
        ("!!str 5", "5", "5"),
        ("2026-1-5", "2026-1-5", "2026-01-05 00:00:00 +0000 UTC"),
        ("2026-13-05", "2026-13-05", "2026-13-05"),
        ("2026-01-05T08:30:00.50+02:00", "2026-01-05T08:30:00.50+02:00", "2026-01-05 08:30:00.5 +0200 +0200"),
    ],
)
def test_scalars_are_read_as_each_tool_reads_them(written, kubectl, pulumi):
    for dialect, expected in ((KUBECTL, kubectl), (PULUMI, pulumi)):
        [document] = parse_yaml(f"key: {written}", "f", dialect)
        assert (document.data["key"], type(document.data["key"])) == (expected, type(expected))


def test_keys_become_text():
    assert parse_yaml("{1: a, true: b, on: c}", "f", PULUMI)[0].data == {"1": "a", "true": "b", "on": "c"}


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        f"{CLEAN}---\n# nothing\n---\n".encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, monkeypatch, saved):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pod.yaml").write_bytes(saved)
    [document] = read_yaml(tmp_path / "pod.yaml", KUBECTL)
    assert document.data == {"kind": "Pod", "spec": {"names": ["one", {"two": "a\nb\n"}]}}
    assert str(document.origin.at("spec", "names", 1, "two")) == "pod.yaml:6"


def test_json_with_tabs_and_emoji():
    data = {"a": ["\N{FOX FACE}", 1.5, None]}
    assert parse_yaml(json.dumps(data, indent="\t"), "f")[0].data == data


def test_merged_keys_yield_to_written_ones_and_keep_their_anchor_s_line():
    [document] = parse_yaml("a: &a\n  x: 1\n  z: 1\nb: &b {x: 2, w: 2}\nc:\n  z: 3\n  <<: [*a, *b]\nd: *a\n", "f")
    assert document.data["c"] == {"x": 1, "z": 3, "w": 2}
    assert document.origin.at("c", "x").line == 2
    assert document.data["d"] == document.data["a"] and document.data["d"] is not document.data["a"]


def alias_bomb():
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 10)}]" for n in range(1, 30)]
    return "\n".join(["l0: &l0 x", *levels])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a: 1\nb: 2\na: 3\n", "f:3: Duplicate key 'a': line 1"),
        ("a: 1\n  b: 2\n", "f:2: Broken YAML: mapping values are not allowed"),
        ("a:\n\tb: 2\n", "f:2: Broken YAML: this line is indented with a tab"),
        ("a: [1,\nb: 2\n", "starts on line 1"),
        ("a: 1\n<<<<<<< HEAD\nb: 2\n", "f:2: Broken YAML: this is a marker of an unresolved merge conflict"),
        ("a: 1\nb: {{ .Values.b }}\n", "f:2: This is an unrendered Helm template"),
        ("{{- if .Values.on }}\na: 1\n{{- end }}\n", "f:1: This is an unrendered Helm template"),
        ("a: {{inputs.parameters.a}}\n", "f:1: YAML reads a value that starts with {{ as a map"),
        ("a: &a [*a]\n", "f:1: No anchor &a is complete"),
        ("a: {<<: 5}\n", "f:1: A merge key"),
        ("a: !Ref b\n", "f:1: The tag !Ref"),
        ("a: .inf\n", "f:1: .inf is a number that JSON cannot hold"),
        ("a: 1\nb: \0\n", "f:2: The file holds a control character"),
        pytest.param("[" * 1_000_000, f"f:1: Values are nested deeper than the limit of {MAX_DEPTH}", id="deep"),
        pytest.param(
            f"a: &a {'[' * 60}{']' * 60}\nb: {'[' * 60}*a{']' * 60}", "f:2: Values are nested", id="deep alias"
        ),
        pytest.param(alias_bomb(), "f:7: Aliases expand to more than the limit", id="bomb"),
    ],
)
def test_bad_input_gets_its_line_and_cause(text, expected):
    with pytest.raises(InputError) as error:
        parse_yaml(text, "f")
    assert expected in str(error.value)


def test_unreadable_files_are_named(tmp_path):
    (tmp_path / "latin.yaml").write_bytes(b"a: 1\nb: caf\xe9\n")
    with (tmp_path / "huge.yaml").open("wb") as huge:
        huge.truncate(MAX_FILE_MIB * 2**20 + 1)
    for name, cause in {
        "latin": ":2: This is not UTF-8",
        "huge": ": The file is larger",
        "gone": ": No such file",
    }.items():
        with pytest.raises(InputError, match=f"{name}.yaml{cause}"):
            read_yaml(tmp_path / f"{name}.yaml", KUBECTL)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("```yaml\nkind: Pod\n```\n", ":1: .*Markdown code fence"),
        ("kind: Pod\n```\n", ":2: .*Markdown code fence"),
        ("kind:\u00a0Pod\nspec: {}\n", ":1: .*U\\+00A0, no-break space"),
        ("spec:\n\u00a0\u00a0nodeSelector: {}\n", ":2: .*U\\+00A0"),
        ("schedule: @daily\n", ":1: .*cannot start with '@'"),
    ],
)
def test_what_pasting_leaves_behind_is_named(text, says):
    with pytest.raises(InputError, match=says):
        parse_yaml(text, "pasted.yaml")


def test_json_objects_may_follow_each_other():
    documents = parse_yaml('{"a": 1}\r\n\r\n{\n  "b": {}\n}\n{"c": 3}', "jq.json")
    assert [(each.data, each.origin.line) for each in documents] == [({"a": 1}, 1), ({"b": {}}, 3), ({"c": 3}, 6)]
