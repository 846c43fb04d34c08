"""Puts a review together from a commit, from the engine's preview, or from both."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from components.storage.spec import CONTENT_LABEL
from foxcore.documents.text_file import TextFile
from foxcore.errors import InputError
from foxcore.objects.manifest import Json, value_at
from foxcore.project import Project
from foxctl.report.git import Repository
from foxctl.report.live import LivePreview, read_live_preview
from foxctl.report.offline import compare
from foxctl.report.privacy import scrubbed
from foxctl.report.review import Review, cause_of
from foxctl.report.revisions import Base, Snapshot, take_base, take_snapshot


def gather_review(stack: str, config: Path | None, ref: str | None, preview: Path | None, status: int) -> Review:
    if preview is None:
        return _offline_review(Project.locate(stack, config), ref)
    file = TextFile.read(preview)
    live = read_live_preview(file.text, file.name, status)
    stack = live.stack or stack
    try:
        context = _offline_review(Project.locate(stack, config), ref)
    except InputError:
        if ref or config:
            raise
        context = Review(stack)  # The engine's word stands on its own, outside a project too.
    return live_review(live, context)


def live_review(preview: LivePreview, context: Review) -> Review:
    """The engine says what changes. The working tree adds the cost and the picture."""
    known = set(map(cause_of, context.findings))
    logged = [finding for finding in _scrubbed(preview.findings) if cause_of(finding) not in known]
    return replace(
        context,
        live=True,
        changes=preview.changes,
        errors=preview.errors,
        warnings=preview.warnings,
        findings=[*logged, *context.findings],
        caveats=[],
    )


def review_of(stack: str, head: Snapshot, base: Base | None) -> Review:
    review = Review(
        stack,
        findings=_scrubbed(head.findings),
        cost=head.cost,
        picture=head.picture,
        caches=_caches(base.snapshot if base else head),
    )
    if base is None:
        return review
    return replace(
        review,
        base_commit=base.commit,
        # An error stops the program before its first resource, so nothing at all would change.
        changes=[] if head.errors else compare(base.snapshot.resources, head.resources),
        base_findings=_scrubbed(base.snapshot.findings),
        base_cost=base.snapshot.cost,
        caveats=base.caveats,
    )


def _caches(snapshot: Snapshot) -> frozenset[str]:
    claims = (each for each in snapshot.resources if each["type"].endswith(":PersistentVolumeClaim"))
    return frozenset(
        each["name"] for each in claims if value_at(each["inputs"], "metadata", "labels", CONTENT_LABEL) == "cache"
    )


def _offline_review(project: Project, ref: str | None) -> Review:
    with ThreadPoolExecutor(1) as thread:
        head = thread.submit(take_snapshot, project)
        base = take_base(project, ref) if ref else None
    review = review_of(project.stack, head.result(), base)
    with suppress(InputError):
        folder = Repository.holding(project.root).relative(project.root / "Pulumi.yaml").parent
        review = replace(review, project_folder=folder.as_posix())
    return review


def _scrubbed(findings: list[Json]) -> list[Json]:
    return [finding | {key: scrubbed(finding[key]) for key in ("message", "fix")} for finding in findings]
