"""Puts a review together from a commit, from the engine's preview, or from both."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from components.storage.spec import CONTENT_LABEL
from foxcore.documents.text_file import TextFile
from foxcore.errors import InputError
from foxcore.objects.manifest import Json, value_at
from foxcore.project import Project, project_root, stack_of, stacks_in
from foxctl.report.change import Change
from foxctl.report.edits import edits_between
from foxctl.report.fields import SECRET_START, differences
from foxctl.report.git import Repository
from foxctl.report.live import LivePreview, Message, read_live_preview
from foxctl.report.locks import with_objects
from foxctl.report.offline import compare
from foxctl.report.privacy import scrubbed
from foxctl.report.review import Review, cause_of
from foxctl.report.revisions import Base, Snapshot, take_base, take_snapshot

_FILE_REMOVED = (
    "This removes the stack's file, and nothing that it deployed: that stays, and is billed, until `pulumi destroy`."
)


def gather_review(stack: str, config: Path | None, ref: str | None, preview: Path | None, status: int) -> Review:
    if preview is None:
        return _offline_review(Project.locate(stack, config), ref)
    file = TextFile.read(preview)
    live = read_live_preview(file.text, file.name, status)
    stack = live.stack or stack
    try:
        project = Project.locate(stack, config)
        context = _offline_review(project, ref)
    except InputError:
        if ref or config:
            raise
        return live_review(live, Review(stack))  # The engine's word stands on its own, outside a project too.
    return with_charts(live_review(live, context), project)


def with_charts(review: Review, project: Project) -> Review:
    return replace(review, changes=[with_objects(change, project) for change in review.changes])


def gather_every_review(ref: str) -> list[Review]:
    """One for each stack that the project has, or had at `ref`. A stack that fails hides no other."""
    root = project_root()
    stacks = stacks_in(root)
    reviews = [_review_or_failure(stack, ref) for stack in stacks]
    with suppress(InputError):  # Each review has said what is wrong with `ref`.
        repository = Repository.holding(root)
        commit = repository.commit(ref)
        earlier = filter(None, map(stack_of, repository.names_in(root, commit)))
        reviews += [Review(each, base_commit=commit, caveats=[_FILE_REMOVED]) for each in earlier if each not in stacks]
    if not reviews:
        raise InputError(f"{root} has no Pulumi.STACK.yaml.")
    return reviews


def _review_or_failure(stack: str, ref: str) -> Review:
    try:
        return _offline_review(Project.locate(stack), ref)
    except InputError as error:
        return Review(stack, errors=[Message(None, str(error))])


def live_review(preview: LivePreview, context: Review) -> Review:
    """The engine says what changes. The working tree adds the cost and the picture."""
    known = set(map(cause_of, context.findings))
    logged = [finding for finding in _scrubbed(preview.findings) if cause_of(finding) not in known]
    expected = {change.urn: change.op for change in context.changes if change.urn in context.explained}
    return replace(
        context,
        live=True,
        explained=frozenset(change.urn for change in preview.changes if expected.get(change.urn) == change.op),
        changes=_at_home(preview.changes, context.namespace),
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
        namespace=head.namespace,
        caches=_caches(base.snapshot if base else head),
        files={each["urn"]: each["file"] for each in head.resources if each.get("file")},
    )
    if base is None:
        return review
    # An error stops the program before its first resource, so nothing at all would change.
    changes = [] if head.errors else _at_home(compare(base.snapshot.resources, head.resources), head.namespace)
    old, new = base.snapshot.stack_file, head.stack_file
    edits = edits_between(old, new) if old and new else []
    theirs = {each["urn"] for each in (*base.snapshot.resources, *head.resources) if each.get("file")}
    ours = frozenset(change.urn for change in changes) - theirs
    if any(edit.noun == "secret" for edit in edits):
        changes = [_in_doubt(change) if change.urn in ours else change for change in changes]
    return replace(
        review,
        base_commit=base.commit,
        changes=changes,
        edits=edits,
        changed_code=base.changed_code,
        explained=ours if edits and not base.changed_code else frozenset(),
        base_findings=_scrubbed(base.snapshot.findings),
        base_cost=base.snapshot.cost,
        caveats=base.caveats,
    )


def _in_doubt(change: Change) -> Change:
    """Offline, a secret is known by its ciphertext, which differs each time that the same value is set."""
    if not (change.old and change.new):
        return change
    found = differences(change.old.inputs, change.new.inputs)
    secret = {path for path, *sides in found if all(str(side).startswith(SECRET_START) for side in sides)}
    fields = (replace(each, what="may have changed") if each.path in secret else each for each in change.fields)
    return replace(change, fields=tuple(fields))


def _at_home(changes: list[Change], namespace: str) -> list[Change]:
    return [replace(change, home=namespace) for change in changes]


def _caches(snapshot: Snapshot) -> frozenset[str]:
    claims = (each for each in snapshot.resources if each["type"].endswith(":PersistentVolumeClaim"))
    return frozenset(
        each["name"] for each in claims if value_at(each["inputs"], "metadata", "labels", CONTENT_LABEL) == "cache"
    )


def _offline_review(project: Project, ref: str | None) -> Review:
    with ThreadPoolExecutor(1) as thread:
        head = thread.submit(take_snapshot, project)
        base = take_base(project, ref) if ref else None
    review = with_charts(review_of(project.stack, head.result(), base), project)
    with suppress(InputError):
        folder = Repository.holding(project.root).relative(project.root / "Pulumi.yaml").parent
        review = replace(review, project_folder=folder.as_posix())
    return review


def _scrubbed(findings: list[Json]) -> list[Json]:
    return [finding | {key: scrubbed(finding[key]) for key in ("message", "fix")} for finding in findings]
