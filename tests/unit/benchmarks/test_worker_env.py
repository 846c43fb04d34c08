import pytest

from components.workflows.gds.scripts.worker_env import parse_env, quoted_env


@pytest.mark.parametrize(
    ("written", "size"),
    [
        ("16MiB", 16 * 2**20),
        ("16 mib", 16 * 2**20),
        ("16Mi", 16 * 2**20),
        ("16MB", 16_000_000),
        ("1.5KiB", 1536),
        ('"4096"', 4096),
        ("$((16 * 1024*1024))", 16 * 2**20),
    ],
)
def test_sizes_become_bytes(written, size):
    text = f"KVIKIO_TASK_SIZE={written}\nKVIKIO_GDS_THRESHOLD={written}"
    assert parse_env(text) == {"KVIKIO_TASK_SIZE": str(size), "KVIKIO_GDS_THRESHOLD": str(size)}


def test_a_file_as_people_write_it():
    text = "\ufeff# tuning\r\n\r\nexport A=1 # why\r\n  B = 'x # y'\r\nC=\"it's\"\nD=\nE= # nothing\nF=a#b=16MiB\nA=2"
    assert parse_env(text) == {"A": "2", "B": "x # y", "C": "it's", "D": "", "E": "", "F": "a#b=16MiB"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rm -rf /tmp/x", "not NAME=value"),
        ("A=$(id)", "nothing is expanded"),
        ("A=${HOME}/lib", "nothing is expanded"),
        ("A=`id`", "nothing is expanded"),
        ("A={{workflow.name}}", "nothing is expanded"),
        ("A='open", "quote is not closed"),
        ("KVIKIO_TASK_SIZE=16M", "KiB, MiB or GiB"),
        ("KVIKIO_TASK_SIZE=0.3", "whole number"),
        ("KVIKIO_NTHREADS=0", "number of threads"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_line(line, message):
    with pytest.raises(ValueError, match=f"Line 2, .*{message}"):
        parse_env(f"GOOD=1\n{line}")


def test_a_huge_file_is_refused():
    with pytest.raises(ValueError, match="longer than"):
        parse_env("A=1\n" * 5000)


@pytest.mark.parametrize("value", ["", " padded ", "a # b", "it's", 'say "x"', "a;b|c*", "é"])
def test_a_setting_survives_being_written_as_a_file(value):
    assert parse_env(quoted_env({"A": value})) == {"A": value}
