"""What reading a workflow gives the rules about Argo itself, beside its pods."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from foxcore.argo.library import REUSABLE_KINDS, Library, Templates, steps_of
from foxcore.objects.field import Field
from foxcore.pods.pod import Pod
from foxcore.pods.workload import Fault, Notes, Workload


class Executor(NamedTuple):
    """Argo's own process in a step's pod, which talks to the API server."""

    pod: Pod
    template: Field
    account: Field
    """Empty for the namespace's default account."""
    action: str
    """What a resource template does with its `manifest`."""
    manifest: Field | None
    is_fragment: bool


@dataclass
class WorkflowNotes(Notes):
    executors: list[Executor] = field(default_factory=list)
    missing_volumes: list[Fault] = field(default_factory=list)
    """Apart from the other faults, since whoever calls a stored template may bring them."""
    repository: Field | None = None
    """Where its logs and artifacts go, if that is known."""


@dataclass(eq=False, kw_only=True)
class Workflow(Workload):
    library: Library
    notes: WorkflowNotes = field(default_factory=WorkflowNotes)
    spec: Field | None = None
    """Joined with its stored template and the controller's defaults. None if that template is not known."""
    is_child: bool = False
    """Whether a resource template creates it."""

    @property
    def is_stored(self) -> bool:
        return self.at["kind"].text in REUSABLE_KINDS

    @cached_property
    def templates(self) -> Templates:
        return Templates(self.spec or self.at.nothing())

    def resolve(self, step: Field, among: Templates) -> tuple[Field, Templates] | None:
        """The template that a step names in so many words, and those that it can call in turn."""
        if step["inline"]:
            return step["inline"], among
        owner = self.owner(step, among)
        found = owner.by_name.get((step["templateRef"]["template"] or step["template"]).text) if owner else None
        return (found, owner) if found is not None and owner else None

    def owner(self, step: Field, among: Templates) -> Templates | None:
        if not (reference := step["templateRef"]):
            return among
        namespace = None if reference["clusterScope"].value is True else self.namespace
        return self.library.stored.get((namespace, reference["name"].text))

    @cached_property
    def validated(self) -> list[tuple[Field, Templates]]:
        """What the controller validates before it starts: each template of the spec, and all that those call."""
        found = [(template, self.templates) for template in self.templates.by_name.values()]
        seen = {template.place for template, _ in found}
        for template, among in found:
            for step in steps_of(template):
                if (called := self.resolve(step, among)) and called[0].place not in seen:
                    seen.add(called[0].place)
                    found.append(called)
        return found
