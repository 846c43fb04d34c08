"""`foxctl restore` against plain restic, on the same snapshot in a MinIO on this machine."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

from benchmarks.measure import FOXCTL, Command, Row, prod_project, seconds_of
from foxctl.sandbox.runtime.minio import ENVIRONMENT, Port, is_healthy, server_command
from foxctl.sandbox.toolchain.tools import tool
from tools.waiting import wait_until

FILES = {"shard": (60, 32 * 2**20), "sample": (2048, 64 * 2**10)}
"""How many of each, and their size: 2 GiB that does not compress."""
KEY, TARGET = "only-for-this-benchmark", 1.2


def speed(folder: Path) -> Iterator[Row]:
    data, out, root = folder / "data", folder / "out", prod_project(folder / "project").root
    data.mkdir()
    random = Random(0)
    for name, (count, size) in FILES.items():
        for number in range(count):
            (data / f"{name}-{number}").write_bytes(random.randbytes(size))

    with _minio(folder / "minio") as url:
        with (root / "Pulumi.prod.yaml").open("a") as stack_file:
            stack_file.write(f'  foxhunt:backup: {{enabled: true, endpoint: "{url}", bucket: vault}}\n')
        restic = tool("restic")
        secrets = ["RESTIC_PASSWORD", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]
        secrets += [f"FOXHUNT_BACKUP_{name}" for name in ("PASSWORD", "ACCESS_KEY", "SECRET_KEY")]
        variables = dict.fromkeys(secrets, KEY) | {
            "RESTIC_REPOSITORY": f"s3:{url}/vault/restic",
            "XDG_CACHE_HOME": str(folder / "cache"),
            "PATH": os.pathsep.join([str(restic.parent), str(tool("jq").parent), os.defpath]),
        }
        for step in (["init"], ["backup", "--host", "claim/test-data-pvc", str(data)]):
            subprocess.run([restic, "--quiet", *step], env=variables, check=True)

        def command(*words: str | Path) -> Command:
            return Command(*words, cwd=root, variables=variables)

        clear, plain = command("rm", "-rf", out), (restic, "restore", f"latest:{data}", "--target", out)
        rivals = command(FOXCTL, "restore", "test-data-pvc", "--to", out), command(*plain, "--verify"), command(*plain)
        ours, *theirs = seconds_of(*(each for rival in rivals for each in (rival, clear)), rounds=3)[::2]
    for name, seconds in zip(("restic restore --verify", "restic restore"), theirs, strict=True):
        figures = (f"{ours:.1f} s", f"{name}: {seconds:.1f} s", f"{ours / seconds:.2f} times")
        yield Row("foxctl restore of 2 GiB", *figures, f"{TARGET} times", ours / seconds <= TARGET)


@contextmanager
def _minio(folder: Path) -> Iterator[str]:
    port = Port()
    command = server_command(["server", str(folder)], port.address, str(tool("minio")))
    variables = {"HOME": str(folder.parent), "MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": KEY, **ENVIRONMENT}
    with subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: is_healthy(port.address))
            yield f"http://{port.address}"
        finally:
            server.terminate()
            port.close()
