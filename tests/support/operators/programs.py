"""The MPI operator and Kueue, built from their Go modules. They share one go.mod, so their libraries are built once."""

from pathlib import Path

from foxctl.sandbox.toolchain.go import GoProgram

_PINS = str(Path(__file__).with_name("pins"))

MPI_OPERATOR = GoProgram(
    name="mpi-operator",
    pins=_PINS,
    module="github.com/kubeflow/mpi-operator",
    package="github.com/kubeflow/mpi-operator/cmd/mpi-operator",
    minutes=3,
)
KUEUE = GoProgram(
    name="kueue", pins=_PINS, module="sigs.k8s.io/kueue", package="sigs.k8s.io/kueue/cmd/kueue", minutes=2
)

if __name__ == "__main__":
    MPI_OPERATOR.installed()
    KUEUE.installed()
