"""Registers the resources of resources.json, a stack's exported state, with the SDK classes that foxhunt uses."""

import gc
import json
import re
import sys
from pathlib import Path
from typing import Any

import pulumi
import pulumi_kubernetes as k8s
from pulumiverse_scaleway import kubernetes as kapsule
from pulumiverse_scaleway import network

CLASSES: dict[str, Any] = {
    "scaleway:network/privateNetwork:PrivateNetwork": network.PrivateNetwork,
    "scaleway:kubernetes/cluster:Cluster": kapsule.Cluster,
    "scaleway:kubernetes/pool:Pool": kapsule.Pool,
    "pulumi:providers:kubernetes": k8s.Provider,
    "kubernetes:helm.sh/v3:Release": k8s.helm.v3.Release,
}
SET_BY_THE_SDK = ("compat", "resourceNames", "checksum", "__internal")


class Echo(pulumi.runtime.Mocks):
    def new_resource(self, args: pulumi.runtime.MockResourceArgs) -> tuple[str | None, dict[str, Any]]:
        return None, args.inputs

    def call(self, args: pulumi.runtime.MockCallArgs) -> Any:
        return {}


def with_secrets(value: dict[str, Any]) -> Any:
    return pulumi.Output.secret(json.loads(value["plaintext"])) if "plaintext" in value else value


def to_snake(key: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", key).lower()


def register() -> None:
    made: dict[str, Any] = {}
    for state in json.loads(Path("resources.json").read_text(), object_hook=with_secrets)[1:]:
        kind, name, inputs = state["type"], state["urn"].split("::")[3], state.get("inputs", {})
        options = pulumi.ResourceOptions(
            parent=made.get(state["parent"]),
            provider=made.get(state.get("provider", "").rpartition("::")[0]),
            depends_on=[made[urn] for urn in state.get("dependencies", ())],
            protect=state.get("protect"),
            ignore_changes=state.get("ignoreChanges"),
            replace_on_changes=state.get("replaceOnChanges"),
            additional_secret_outputs=state.get("additionalSecretOutputs"),
        )
        if not state["custom"]:
            made[state["urn"]] = pulumi.ComponentResource(kind, name, None, options)
        elif kind in CLASSES:
            if kind.startswith("pulumi:providers:"):  # Its state has the SDK's version, and booleans as text.
                inputs = {key: value == "true" or value for key, value in inputs.items() if key != "version"}
            arguments = {to_snake(key): inputs[key] for key in inputs.keys() - SET_BY_THE_SDK}
            made[state["urn"]] = CLASSES[kind](name, opts=options, **arguments)
        else:
            made[state["urn"]] = pulumi.CustomResource(kind, name, inputs, options)


gc.set_threshold(1_000_000)  # As foxhunt's program does, so that the two differ only in their work.
if "--mocks" in sys.argv:
    pulumi.runtime.set_mocks(Echo(), preview=True)
    pulumi.runtime.test(register)()  # type: ignore[no-untyped-call]
else:
    register()
