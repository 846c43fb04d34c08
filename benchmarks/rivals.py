"""The tools that foxctl is measured against. Each is pinned in pins/, and installed when it is first asked for."""

import subprocess
import sys
from pathlib import Path

from benchmarks.measure import COLLECT_AS_FOXCTL
from foxctl.sandbox.toolchain.cache import cached
from foxctl.sandbox.toolchain.go import GoProgram

PINS = Path(__file__).with_name("pins")

KUBECONFORM = GoProgram(
    name="kubeconform",
    pins=str(PINS / "kubeconform"),
    module="github.com/yannh/kubeconform",
    package="github.com/yannh/kubeconform/cmd/kubeconform",
    minutes=1,
)
KUBE_LINTER = GoProgram(
    name="kube-linter",
    pins=str(PINS / "kube-linter"),
    module="golang.stackrox.io/kube-linter",
    package="golang.stackrox.io/kube-linter/cmd/kube-linter",
    minutes=3,
)

CHECKOV_OPTIONS = ("--framework", "kubernetes", "--skip-download", "--soft-fail", "--quiet", "--compact")
CHECKOV_OFFLINE = {"CKV_SKIP_PACKAGE_UPDATE_CHECK": "true"}


def checkov() -> list[str | Path]:
    """In an environment of its own, since its pins conflict with ours. It collects garbage as foxctl does."""
    lock, uv = PINS / "checkov.txt", Path(sys.executable).with_name("uv")

    def install(folder: Path) -> None:
        subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, folder], check=True)
        subprocess.run([uv, "pip", "sync", "--quiet", "--compile-bytecode", "--python", folder, lock], check=True)

    programs = cached("checkov", [lock.read_text(), sys.version], install) / "bin"
    return [programs / "python", "-c", f"{COLLECT_AS_FOXCTL}; from checkov.main import Checkov; exit(Checkov().run())"]
