"""The program against a bare one, which reads no settings, checks nothing, and registers the same resources."""

import json
import shutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.measure import FOXCTL, Command, Row, Start, prod_project, seconds_of
from foxcore.project import Project
from foxctl.preview.offline import offline_preview
from foxctl.sandbox.sandbox import Sandbox
from foxctl.sandbox.state import SandboxState


def previews(folder: Path) -> Iterator[Row]:
    project = prod_project(folder / "project")
    bare = replace(project, root=prod_project(folder / "bare").root)
    shutil.copy(Path(__file__).with_name("bare_program.py"), bare.root / "__main__.py")

    sandbox = Sandbox(SandboxState(folder / "sandbox"))
    try:
        sandbox.start()
        if not (up := sandbox.engine.run(project, "up", "--yes", "--skip-preview")).ok:
            sys.exit(up.output)
        state = sandbox.engine.run(project, "stack", "export", "--show-secrets").json["deployment"]["resources"]
        ours = {resource.urn for resource in offline_preview(project).resources}
        wanted = ("urn", "type", "custom", "parent", "provider", "dependencies", "protect", "inputs")
        options = ("ignoreChanges", "replaceOnChanges", "additionalSecretOutputs")
        same = [{key: each[key] for key in wanted + options if key in each} for each in state if each["urn"] in ours]
        (bare.root / "resources.json").write_text(json.dumps(same))

        def unchanged_preview(program: Project) -> Start:
            return lambda log: sandbox.engine.start(program, "preview", "--expect-no-changes", stdout=log, stderr=log)

        on_engine = seconds_of(unchanged_preview(project), unchanged_preview(bare))
    finally:
        sandbox.down()
    on_mocks = seconds_of(
        Command(FOXCTL, "preview", cwd=project.root), Command(sys.executable, "__main__.py", "--mocks", cwd=bare.root)
    )
    for work, target, (full, floor) in [
        ("foxctl preview", 1.25, on_mocks),
        ("unchanged pulumi preview", 1.10, on_engine),
    ]:
        ratio = full / floor
        figures = (f"{full:.2f} s", f"bare program: {floor:.2f} s", f"{ratio:.2f} times")
        yield Row(work, *figures, f"{target:.2f} times", ratio <= target)
