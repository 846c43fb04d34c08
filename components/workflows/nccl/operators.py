"""The two operators that a run on several nodes needs, and what to say when the cluster may lack one."""

from dataclasses import dataclass

from components.site import Site


@dataclass(frozen=True)
class Operator:
    name: str
    recipe: str
    way_around: str

    def is_in(self, site: Site) -> bool:
        return self.recipe in site.recipes

    @property
    def setting(self) -> str:
        return f"charts.{self.recipe}.recipe: {self.recipe}"

    def remedy(self, site: Site) -> str:
        how = "pulumi up" if self.is_in(site) else f"the setting {self.setting} (docs/operate/benchmarks.md)"
        return f"Install {self.name} with {how}, or {self.way_around}."


MPI_OPERATOR = Operator("the MPI operator", "mpi-operator", "run on one node with -p nodes=1")
KUEUE = Operator("Kueue", "kueue", "set benchmarks.nccl.kueue.enabled to false")
