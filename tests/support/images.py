"""The programs that each image has, by its Dockerfile, so that a script under test finds no others.

They are this machine's GNU tools, or Debian's BusyBox in place of Alpine's.
"""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from components.workflows.nccl.spec import COLLECTIVES
from foxctl.sandbox.toolchain.cache import cached


def _names(text):
    return frozenset(text.split())


_EVERYWHERE = _names("""
    base64 basename cat chgrp chmod chown cp cut date dd df dirname du echo env expr false fold head id ln ls md5sum
    mkdir mkfifo mktemp mv nl nproc od paste printf pwd readlink realpath rm rmdir seq sh sha1sum sha256sum shuf sleep
    sort stat sync tac tail tee test timeout touch tr true truncate uname uniq wc whoami yes
""")
_TEXT_AND_FILES = _names("awk cmp diff find grep gunzip gzip hostname sed setsid tar xargs zcat")

UBI_MICRO = _EVERYWHERE | _names("bash comm install join nohup numfmt split stdbuf")
UBUNTU = UBI_MICRO | _TEXT_AND_FILES | _names("flock perl ps")
ALPINE = _EVERYWHERE | _TEXT_AND_FILES | _names("nc ps unzip wget which xz")


@dataclass(frozen=True)
class Image:
    base: frozenset
    added: frozenset = frozenset()
    """What the Dockerfile installs, or NVIDIA's runtime mounts. A test says where each is, or goes without it."""

    @property
    def programs(self):
        return self.base | self.added


IMAGES = {
    # pgsty/silo, Dockerfile.goreleaser. It has no grep, sed, awk, find or tar.
    "silo": Image(UBI_MICRO, _names("curl mc")),
    # restic/restic, docker/Dockerfile.release. The pod's first container brings rclone.
    "restic": Image(ALPINE, _names("jq rclone restic ssh")),
    "rclone": Image(ALPINE, _names("rclone")),
    # alpine-docker/git and alpine-docker/k8s
    "git": Image(ALPINE, _names("git ssh")),
    "k8s": Image(ALPINE, _names("bash curl git helm jq kubectl python3")),
    "python": Image(ALPINE, _names("python3")),
    "ubuntu": Image(UBUNTU, _names("nvidia-smi")),
    # images/
    "builder": Image(UBUNTU, _names("ar as cargo cc gcc git ld make nvcc rustc")),
    "training-runtime": Image(UBUNTU, _names("nsys nvidia-smi")),
    "nccl-tests": Image(
        UBUNTU, _names("mpirun ssh") | {f"{name}_perf{mpi}" for name in COLLECTIVES for mpi in ("", "_mpi")}
    ),
    # rapidsai/velox-testing builds on CentOS. Nothing is assumed of it but grep.
    "presto-coordinator": Image(UBI_MICRO | {"grep"}),
    "presto-worker": Image(UBI_MICRO | {"grep"}, _names("gdscheck ldconfig nsys")),
}


def image_of(container):
    return IMAGES[re.split("[:@]", container["image"].rpartition("/")[2])[0]]


@cache
def busybox():
    """conda-forge has none. The machine's own will do, unless its shell runs applets that are not on the PATH."""
    own = shutil.which("busybox")
    if own and subprocess.run([own, "sh", "-c", "uname"], env={"PATH": "/none"}, capture_output=True).returncode:
        return Path(own)

    def install(folder):
        assert shutil.which("apt-get"), "These tests need BusyBox. Install it, and put it on the PATH."
        (folder / "lists/partial").mkdir(parents=True)
        apt = ["apt-get", "-qq", f"-oDir::State::Lists={folder}/lists", f"-oDir::Cache={folder}/lists"]
        for command in ([*apt, "update"], [*apt, "download", "busybox"], ["sh", "-c", "dpkg-deb -x *.deb ."]):
            subprocess.run(command, cwd=folder, check=True)
        shutil.rmtree(folder / "lists")

    return next(cached("busybox", ["apt"], install).glob("**/bin/busybox"))


def in_image(container, folder, search=(), *, with_busybox=True):
    """The container with its image's shell, and a PATH of links in `folder`. `search` has the added programs."""
    image = image_of(container)
    found = {name: shutil.which(name, path=os.defpath) for name in image.base}
    if image.base is ALPINE and with_busybox:
        found = dict.fromkeys(image.base, busybox())
    elif image.base not in (ALPINE, UBUNTU):
        found["sh"] = found["bash"]
    for name in image.added:
        found[name] = shutil.which(name, path=os.defpath if name == "bash" else os.pathsep.join(map(str, search)))
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, program in found.items():
        if program:
            (folder / name).symlink_to(program)
    command = ["sh" if word == "/bin/sh" else word for word in container["command"]]
    return container | {"command": command}, str(folder)
