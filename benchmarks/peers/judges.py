"""Each tool, set up as well as it can be for these cases."""

import json
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from enum import Enum
from functools import cached_property
from pathlib import Path

import yaml

from benchmarks.measure import FOXCTL, Command
from benchmarks.peers.cases import ARGO_GROUP, Case, objects_in
from benchmarks.peers.schemas import write_schemas
from benchmarks.rivals import CHECKOV_OFFLINE, CHECKOV_OPTIONS, KUBE_LINTER, KUBECONFORM, checkov
from components.platform import Platform
from foxcore.objects.manifest import Json
from foxcore.project import NAMESPACE
from foxctl.sandbox import argo
from foxctl.sandbox.externals import stand_ins
from foxctl.sandbox.sandbox import Sandbox
from foxctl.sandbox.toolchain.tools import KUBERNETES_VERSION, tool

RENDERED = "rendered.yaml"


class Answer(Enum):
    SILENT, WARNS, STOPS = range(3)


class Judge(ABC):
    """Works in a project's folder, which also holds the stack's rendered objects."""

    name: str

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._stack = objects_in((folder / RENDERED).read_text())

    @abstractmethod
    def command(self, *files: Path) -> Command: ...

    @abstractmethod
    def answers(self, cases: Sequence[Case]) -> Iterable[Answer]: ...

    def timed(self, file: Path) -> Command:
        """Checks the whole stack and this file."""
        return self.command(self.folder / RENDERED, file)

    def _run_each(self, files: Iterable[Path]) -> list[tuple[int, str, str]]:
        with ThreadPoolExecutor(2) as threads:
            return list(threads.map(lambda file: self.command(file).run(), files))


class Foxctl(Judge):
    name = "`foxctl check`"

    def command(self, *files: Path) -> Command:
        return Command(FOXCTL, "check", "--json", *files, cwd=self.folder)

    def timed(self, file: Path) -> Command:
        return self.command(file)  # It makes the stack's objects itself.

    def answers(self, cases: Sequence[Case]) -> Iterable[Answer]:
        def warnings(output: str) -> set[str]:
            return {finding["rule"] for finding in json.loads(output)["findings"]}

        usual = warnings(self.command().run()[1])
        for status, output, errors in self._run_each(case.file for case in cases):
            if "Traceback" in errors:
                raise RuntimeError(errors)
            yield Answer.STOPS if status else Answer.WARNS if warnings(output) - usual else Answer.SILENT


class DryRun(Judge):
    name = f"API server {KUBERNETES_VERSION}, dry run"
    _APPLY = ("apply", "--server-side", "--force-conflicts")

    def __init__(self, folder: Path, sandbox: Sandbox, platform: Platform) -> None:
        """The cluster gets Argo's full CRDs, what the stack expects to find, and the stack's objects."""
        super().__init__(folder)
        self._state = sandbox.state
        argo.install_crds(sandbox)
        objects = [*self._stack, *stand_ins(platform)]
        objects.sort(key=lambda each: each["kind"] != "Namespace")
        sandbox.kubectl(*self._APPLY, "--filename=-", stdin=yaml.safe_dump_all(objects))

    def command(self, *files: Path) -> Command:
        where = (f"--kubeconfig={self._state.kubeconfig}", f"--cache-dir={self._state.home}")
        flags = ("--dry-run=server", "--validate=strict", *(f"--filename={file}" for file in files))
        return Command(tool("kubectl"), *where, *self._APPLY, *flags, cwd=self.folder)

    def timed(self, file: Path) -> Command:
        return super().timed(_with_namespaces(file, self.folder))

    def answers(self, cases: Sequence[Case]) -> Iterable[Answer]:
        files = [_with_namespaces(case.file, self.folder) for case in cases]
        for file, (status, _, errors) in zip(files, self._run_each(files), strict=True):
            # A dry run does not create the file's own namespace. That is not held against it.
            own = {each["metadata"]["name"] for each in objects_in(file.read_text()) if each["kind"] == "Namespace"}
            missing = re.fullmatch(r'(?:.*namespaces "(.+)" not found\n)+', errors)
            if status and not (missing and missing[1] in own):
                yield Answer.STOPS
            else:
                yield Answer.WARNS if "Warning:" in errors else Answer.SILENT


class Kubeconform(Judge):
    name = "kubeconform 0.8.0"

    def __init__(self, folder: Path, version: str) -> None:
        super().__init__(folder)
        self._schemas = write_schemas(folder / "schemas", version)

    def command(self, *files: Path) -> Command:
        flags = ("-strict", "-output=json", f"-schema-location={self._schemas}")
        return Command(KUBECONFORM.installed(), *flags, *files, cwd=self.folder)

    def answers(self, cases: Sequence[Case]) -> Iterable[Answer]:
        """It reads each object alone, so one run does for all. A kind with no schema counts as refused."""
        report = json.loads(self.command(*(case.file for case in cases)).run()[1])
        refused = {Path(each["filename"]) for each in report["resources"]}
        return [Answer.STOPS if case.file in refused else Answer.SILENT for case in cases]


class KubeLinter(Judge):
    name = "kube-linter 0.6.4"

    def command(self, *files: Path) -> Command:
        flags = ("--add-all-built-in", "--fail-on-invalid-resource", "--format=json")
        return Command(KUBE_LINTER.installed(), "lint", *flags, *files, cwd=self.folder, finds=True)

    def timed(self, file: Path) -> Command:
        return self.command(self._with_the_stack(file))

    def answers(self, cases: Sequence[Case]) -> Iterable[Answer]:
        def complaints(output: str) -> set[tuple[str, str, str]]:
            found = {
                (each["Check"], each["Object"]["K8sObject"]["Name"], each["Diagnostic"]["Message"])
                for each in json.loads(output)["Reports"]
            }
            # It knows no CRD, and would call each of Argo's objects invalid.
            return {each for each in found if not re.search(f"no kind .* is registered .*{ARGO_GROUP}", each[2])}

        usual = complaints(self.command(self.folder / RENDERED).run()[1])
        runs = self._run_each([self._with_the_stack(case.file) for case in cases])
        said = [{check for check, _, _ in complaints(output) - usual} for _, output, _ in runs]
        return by_the_telling_checks(dict(zip(cases, said, strict=True)))

    def _with_the_stack(self, file: Path) -> Path:
        """The file's objects take the place of the stack's of the same name."""
        merged = _with_namespaces(file, self.folder / "merged")
        own = set(map(_identity, objects_in(merged.read_text())))
        rest = [text for identity, text in self._documents.items() if identity not in own]
        merged.write_text("---\n".join([merged.read_text(), *rest]))
        return merged

    @cached_property
    def _documents(self) -> dict[tuple[str, str], str]:
        return {_identity(each): yaml.safe_dump(each) for each in self._stack}


class Checkov(Judge):
    name = "checkov 3.4.5"

    def command(self, *files: Path) -> Command:
        flags = ("--output=json", *(f"--file={file}" for file in files))
        return Command(*checkov(), *CHECKOV_OPTIONS, *flags, cwd=self.folder, variables=CHECKOV_OFFLINE)

    def answers(self, cases: Sequence[Case]) -> Iterable[Answer]:
        """One run does for all: a run for each would take many minutes."""
        files = [self.folder / RENDERED, *(Path(shutil.copy(case.file, self.folder)) for case in cases)]
        failed = json.loads(self.command(*files).run()[1])["results"]["failed_checks"]
        return by_the_telling_checks(
            {
                case: {each["check_id"] for each in failed if Path(each["file_path"]).name == case.file.name}
                for case in cases
            }
        )


def by_the_telling_checks(said: Mapping[Case, set[str]]) -> list[Answer]:
    """Most of a linter's checks are policy, and flag nearly every file. This picks the rest, with hindsight."""

    def is_telling(check: str) -> bool:
        flagged = [case.is_faulty for case, checks in said.items() if check in checks]
        return flagged.count(True) >= 2 * flagged.count(False)

    return [Answer.STOPS if any(map(is_telling, checks)) else Answer.SILENT for checks in said.values()]


def _identity(body: Json) -> tuple[str, str]:
    return body["kind"], body["metadata"]["name"]


def _with_namespaces(file: Path, folder: Path) -> Path:
    """A copy in which each object names its namespace, as foxctl would deploy it."""
    objects = objects_in(file.read_text())
    for each in objects:
        each["metadata"].setdefault("namespace", NAMESPACE)
    copy = folder / "namespaced" / file.name
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_text(yaml.safe_dump_all(objects))
    return copy
