from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from foxcore.errors import InputError
from foxcore.project import MANIFESTS, stacks_in
from foxctl.options import ConfigOption, SandboxOption, StackOption, command_app

if TYPE_CHECKING:
    from foxcore.objects.manifest import Json
    from foxctl.target import Target

app = command_app()


@app.command()
def adopt(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the stack file and manifests/.")],
    zone: Annotated[
        str | None, typer.Option(help="Where everything belongs; by default the stack's zone, or else the data's.")
    ] = None,
    namespace: Annotated[
        str | None, typer.Option(metavar="NAME", help="The one to adopt; by default the stack's, or else foxhunt.")
    ] = None,
    chart: Annotated[
        list[str] | None,
        typer.Option(
            metavar="RELEASE=SOURCE",
            help="Adopt this Helm release too. SOURCE is its repository, an oci:// address or a path. Repeatable.",
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite an earlier stack file and exports.")] = False,
    stack: StackOption = "prod",
    config: ConfigOption = None,
    sandbox: SandboxOption = False,
) -> None:
    """Write the stack that describes a live cluster and imports it. Changes nothing in the cluster."""
    from foxctl.adoption.survey import plan_adoption
    from foxctl.adoption.view import print_adoption
    from foxctl.adoption.writing import write_adoption
    from foxctl.live.inventory import Inventory
    from foxctl.live.scaleway import NO_KEYS
    from foxctl.target import Target

    sources = {name: source for name, _, source in (each.partition("=") for each in chart or ())}
    if not all(map(all, sources.items())):
        raise InputError("--chart takes RELEASE=SOURCE, such as redis=https://charts.example.org.")
    stack, earlier = _earlier_settings(stack, config)
    # The project's other stacks would deploy whatever is exported to manifests/.
    folder = f"{MANIFESTS}-{stack}" if set(stacks_in(out)) - {stack} else MANIFESTS
    target = Target.of(sandbox=sandbox)
    is_known_empty = _require_empty_stack(stack, out, target)
    with target.connect() as connection:
        cluster = Inventory(connection)
        account = target.account(connection, cluster)
        if account is None:
            raise InputError(f"Only Scaleway knows the ids to import, and {NO_KEYS}.")
        plan = plan_adoption(cluster, account, stack, earlier, zone, namespace=namespace, folder=folder, charts=sources)
    written = write_adoption(plan, out, force=force)
    print_adoption(plan, out, written, target.preamble(), is_known_empty=is_known_empty)


def _earlier_settings(stack: str, config: Path | None) -> "tuple[str, Json]":
    """Outside a project, or for a stack that it does not have yet, there are none."""
    from components.loader import load_config
    from foxcore.project import Project
    from foxctl.stack_data import read_settings

    try:
        project = Project.locate(stack, config)
    except InputError:
        return stack, {}
    load_config(project)
    return project.stack, read_settings(project.stack_file)


def _require_empty_stack(stack: str, out: Path, target: "Target") -> bool:
    """False if its state cannot be read."""
    from foxcore.project import Project
    from foxctl.live.state import read_state

    project = Project(out, stack, out / f"Pulumi.{stack}.yaml")
    url, environment = target.backend(project)
    try:
        state = read_state(url, project, environment) if url else None
    except InputError:
        return False
    if state and state.resources:
        raise InputError(
            f"The stack {stack} already manages {len(state.resources)} resources, and `up` would delete those that "
            "adoption leaves out. Run `foxctl doctor`, or adopt under another name with --stack. Nothing was written."
        )
    return state is not None
