"""Training data: how it reaches a GPU pod, and the check that it is there."""

from collections.abc import Sequence
from dataclasses import dataclass

from components.site import Site
from components.workflows.settings import WorkflowSettings
from components.workflows.shared.script import SCRIPTS
from components.workflows.shared.steps import Container, Mount, claim_mount, pod_step, scratch
from components.workflows.shared.store import client_env, download
from foxcore.objects.manifest import Json

DATA_PATH = "/data"


@dataclass(frozen=True)
class Data:
    settings: WorkflowSettings
    site: Site

    @property
    def staged(self) -> bool:
        return self.settings.data.source == "bucket"

    @property
    def directories(self) -> Sequence[str]:
        """Without those that lie inside another."""
        named = set(self.settings.data.directories.values())
        return sorted(path for path in named if not any(path.startswith(f"{other}/") for other in named))

    @property
    def mount(self) -> Mount:
        if self.staged:
            return scratch("data", DATA_PATH)
        return claim_mount("data", DATA_PATH, self.settings.data.claim, read_only=True)

    @property
    def env(self) -> dict[str, str]:
        named = {name: f"{DATA_PATH}/{path}" for name, path in self.settings.data.directories.items()}
        return {"DATA_DIR": DATA_PATH, **named}

    @property
    def requests(self) -> dict[str, str]:
        return {"ephemeral-storage": self.settings.data.staged_size} if self.staged else {}

    @property
    def downloads(self) -> list[Json]:
        return [
            download(self.site.store, f"data-{index}", f"{DATA_PATH}/{path}", self.settings.buckets.data, path)
            for index, path in enumerate(self.directories if self.staged else [])
        ]

    @property
    def check(self) -> Json:
        """The step that fails on a small node what would otherwise fail on a GPU."""
        store = self.site.store
        env = {"DIRECTORIES": " ".join(sorted(set(self.settings.data.directories.values())))}
        if self.staged:
            bucket = {"BUCKET": self.settings.buckets.data, **client_env(store)}
            main = Container(store.image, SCRIPTS / "check-bucket.sh", {**env, **bucket})
        else:
            claim = {"CLAIM": self.settings.data.claim, "DATA_DIR": DATA_PATH}
            main = Container(store.image, SCRIPTS / "check-claim.sh", {**env, **claim}, [self.mount])
        return pod_step("check-data", self.site.pools[self.settings.utility_pool].placement, main, minutes=10)
