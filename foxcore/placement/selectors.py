"""Label selectors over labels that are known only in part, and an index that keeps matching linear."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Generic, NamedTuple, TypeVar

from foxcore.objects.field import Field
from foxcore.placement.labels import Requirement

Item = TypeVar("Item")


class Answer(IntEnum):
    """Ordered, so that `min` is "and" and `max` is "or"."""

    NO = 0
    MAYBE = 1
    YES = 2

    @classmethod
    def of(cls, holds: bool) -> "Answer":
        return cls.YES if holds else cls.NO


@dataclass(frozen=True)
class Labels:
    values: Mapping[str, str | None] = field(default_factory=dict)
    """None for a label that is there, with a value that only the run knows."""
    may_have_more: bool = False

    @classmethod
    def of(cls, labels: Field | None) -> "Labels":
        if labels is None:
            return cls(may_have_more=True)
        values = {key: None if value.is_open else value.text for key, value in labels.entries().items()}
        return cls(values, may_have_more=any("{{" in key for key in values))

    @classmethod
    def of_namespace(cls, name: str, declared: Field | None = None) -> "Labels":
        """Of a namespace that others create, only the name is known."""
        written = cls.of(declared["metadata"]["labels"]).values if declared else {}
        return cls({**written, "kubernetes.io/metadata.name": name}, may_have_more=not declared)

    def meet(self, requirement: Requirement) -> Answer:
        key = requirement.key
        if "{{" in key or any("{{" in each for each in requirement.values):
            return Answer.MAYBE
        if key not in self.values:
            return Answer.MAYBE if self.may_have_more else Answer.of(requirement.holds({}))
        if (value := self.values[key]) is None and requirement.operator in ("In", "NotIn"):
            return Answer.MAYBE
        return Answer.of(requirement.holds({key: value or ""}))


class Selector(NamedTuple):
    requirements: tuple[Requirement, ...]

    @classmethod
    def of(cls, selector: Field) -> "Selector":
        expressions = (
            Requirement(each["key"].text, each["operator"].text, tuple(value.text for value in each["values"]))
            for each in selector["matchExpressions"]
        )
        return cls((*cls.equal_to(selector["matchLabels"]).requirements, *expressions))

    @classmethod
    def equal_to(cls, labels: Field) -> "Selector":
        return cls(tuple(Requirement(key, "In", (value.text,)) for key, value in labels.entries().items()))

    def selects(self, labels: Labels) -> Answer:
        return min(map(labels.meet, self.requirements), default=Answer.YES)

    @property
    def pinned(self) -> list[tuple[str, str]]:
        """The labels that whatever it selects must have."""
        single = (each for each in self.requirements if each.operator == "In" and len(each.values) == 1)
        return [(each.key, each.values[0]) for each in single if "{{" not in each.key + each.values[0]]

    def __str__(self) -> str:
        return ", ".join(map(str, self.requirements))


class ByLabel(Generic[Item]):
    """Things that have labels, for a selector to look up."""

    def __init__(self, items: Iterable[tuple[Item, Labels]]) -> None:
        self._all = list(items)
        self._unknown = [each for each in self._all if each[1].may_have_more]
        self._with: defaultdict[tuple[str, str | None], list[tuple[Item, Labels]]] = defaultdict(list)
        for each in self._all:
            for label in () if each[1].may_have_more else each[1].values.items():
                self._with[label].append(each)

    def selected_by(self, selector: Selector) -> Iterator[tuple[Item, Answer]]:
        shelves = [(self._with[key, value], self._with[key, None], self._unknown) for key, value in selector.pinned]
        for shelf in min(shelves, key=lambda lists: sum(map(len, lists)), default=(self._all,)):
            yield from ((item, answer) for item, labels in shelf if (answer := selector.selects(labels)))
