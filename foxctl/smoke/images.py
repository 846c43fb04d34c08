"""The images that the stack's pods name, and the pool on which to pull each."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from foxcore.parts.chart_pods import CHART_IMAGE
from foxcore.placement.pool import Pool
from foxcore.pods.pod import IMAGE_REGISTRY, Pod
from foxcore.rules.finding import listing
from foxcore.rules.survey import Survey
from foxctl.checklist import Item

Version = tuple[int, int]
_CUDA = re.compile(r"cuda[:-]?(\d+)\.(\d+)")


@dataclass(frozen=True)
class Pull:
    """An image, with the login that its pod has."""

    image: str
    namespace: str
    secrets: tuple[str, ...]
    account: str
    """It lends its pull secrets to a pod that has none."""


@dataclass
class Images:
    pools: dict[Pull, list[Pool]] = field(default_factory=dict)
    """Where each is used."""
    unnamed: set[str] = field(default_factory=set)
    """The pods with an image that a chart, a CI job or a run chooses."""

    @classmethod
    def of(cls, survey: Survey) -> "Images":
        images = cls()
        for pod, placed in survey.placed.items():
            for pull in _pulls(pod):
                if pull:
                    images.pools.setdefault(pull, []).extend(placed.landing.pools)
                else:
                    images.unnamed.add(pod.name)
        return images

    def spread(self, tried: Collection[str]) -> dict[Pull, str | None]:
        """Each is pulled once, on a pool that is always on if it is used there. None if no tried pool uses it."""
        return {
            pull: min(((not pool.min_nodes, pool.name) for pool in pools if pool.name in tried), default=(0, None))[1]
            for pull, pools in self.pools.items()
        }

    def cuda_on(self, pool: Pool) -> Version | None:
        """The newest version in the name of an image that runs there, or else anywhere."""
        here = [pull for pull, pools in self.pools.items() if pool in pools]
        return _newest_cuda(here) or _newest_cuda(self.pools)

    def not_named(self) -> Iterator[Item]:
        if self.unnamed:
            message = f"The stack does not name every image of {listing(sorted(self.unnamed))}."
            yield Item("image", "those that a chart or a run chooses", "not checked", message)


def _pulls(pod: Pod) -> Iterator[Pull | None]:
    secrets = tuple(each["name"].text for each in pod.spec["imagePullSecrets"])
    account = "" if secrets else (pod.spec["serviceAccountName"] or pod.spec["serviceAccount"]).text
    for container in pod.containers:
        image, registry = container["image"], container[IMAGE_REGISTRY]
        name = f"{registry.text}/{image.text}" if registry else image.text
        if not image.text or image.is_open or CHART_IMAGE in name or "{{" in "".join([name, account, *secrets]):
            yield None
        elif container["imagePullPolicy"].text != "Never":
            yield Pull(name, pod.namespace, secrets, account)


def _newest_cuda(pulls: Collection[Pull]) -> Version | None:
    found = filter(None, (_CUDA.search(pull.image) for pull in pulls))
    return max(((int(each[1]), int(each[2])) for each in found), default=None)
