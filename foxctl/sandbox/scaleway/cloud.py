"""The simulated Scaleway account. The provider, the simulator and the scenarios all go through this one model."""

import secrets
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from uuid import uuid4

from foxcore.objects.manifest import Json
from foxctl import replacement as types
from foxctl.sandbox.scaleway import disks
from foxctl.sandbox.scaleway.behaviour import DEFAULTS, settle, upgrade_pool
from foxctl.sandbox.scaleway.model import Account, NotFoundError, RefusalError, Resource, SimulatedNode, uuid_of
from foxctl.sandbox.stored import Stored


class Cloud:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.stored = Stored(folder / "scaleway.json", Account)

    def all(self, type_token: str) -> list[Resource]:
        return self.stored.read().all(type_token)

    def get(self, type_token: str, resource_id: str) -> Resource:
        return self.stored.read().get(type_token, resource_id)

    def named(self, type_token: str, name: str) -> Resource:
        for resource in self.all(type_token):
            if resource.name == name:
                return resource
        raise NotFoundError(f"no {type_token.rpartition(':')[2]} is named {name}")

    def edit(self) -> AbstractContextManager[Account]:
        """For what no API call can do, such as a CSI plugin that fails to start."""
        return self.stored.edit()

    def create(self, type_token: str, inputs: Json) -> Resource:
        if type_token not in DEFAULTS:
            raise RefusalError(f"the sandbox does not simulate {type_token}")
        properties = _given({**DEFAULTS[type_token], **_given(inputs)})
        resource = Resource(type=type_token, id=_new_id(type_token, properties), properties=properties)
        with self.edit() as account:
            settle(account, resource, None)
            disks.fill(self._folder, account, resource)
            account.resources.append(resource)
        return resource

    def update(self, type_token: str, resource_id: str, changes: Json) -> Resource:
        """Sets the given fields, and unsets those given as None."""
        with self.edit() as account:
            resource = account.get(type_token, resource_id)
            before, resource.properties = resource.properties, _given({**resource.properties, **changes})
            if fixed := types.replacing_fields(type_token, before, resource.properties):
                raise RefusalError(f"{', '.join(fixed)} cannot be changed in place")
            settle(account, resource, before)
        return resource

    def delete(self, type_token: str, resource_id: str) -> None:
        with self.edit() as account:
            resource = account.get(type_token, resource_id)
            networks_in_use = [uuid_of(each.properties["privateNetworkId"]) for each in account.all(types.CLUSTER)]
            if type_token == types.PRIVATE_NETWORK and resource.uuid in networks_in_use:
                raise RefusalError("the private network is still used by a cluster")
            if type_token == types.BUCKET and any((disks.buckets_folder(self._folder) / resource.name).glob("*")):
                raise RefusalError(f"BucketNotEmpty: the bucket {resource.name} holds objects")
            also = [types.POOL, types.ACL] if type_token == types.CLUSTER else []
            if resource.properties.get("deleteAdditionalResources"):
                also.append(types.VOLUME)
            self.erase(account, lambda each: each is resource or each.type in also)

    def erase(self, account: Account, is_gone: Callable[[Resource], bool]) -> None:
        """Takes resources from an account that is being edited, with their bytes."""
        for resource in filter(is_gone, account.resources):
            disks.erase(self._folder, resource)
        account.resources = [each for each in account.resources if not is_gone(each)]

    def folder_of(self, disk_id: str) -> Path:
        """Where the files of a disk or a snapshot are."""
        return disks.disk_folder(self._folder, disk_id)

    def release_patch(self) -> None:
        """The maintenance window after a patch release, for a cluster that upgrades itself."""
        with self.edit() as account:
            account.newest_patch += 1
            for cluster in account.all(types.CLUSTER):
                for pool in account.all(types.POOL) if cluster.properties.get("autoUpgrade", {}).get("enable") else ():
                    upgrade_pool(account, pool, account.exact_version(cluster))

    def add_node(self, pool_id: str) -> None:
        with self.edit() as account:
            pool = account.get(types.POOL, pool_id)
            if len(pool.nodes) >= pool.properties["maxSize"]:
                raise RefusalError(f"pool {pool.name} is at its maximum")
            pool.nodes.append(SimulatedNode())

    def remove_node(self, node_name: str) -> None:
        """A pool that falls below its minimum gets a new node in its place."""
        with self.edit() as account:
            for pool in account.all(types.POOL):
                pool.nodes = [node for node in pool.nodes if pool.node_name(node) != node_name]
                if len(pool.nodes) < pool.properties["minSize"] and not account.is_lost(pool):
                    pool.nodes.append(SimulatedNode())


def _given(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def _new_id(type_token: str, properties: Json) -> str:
    if type_token == types.IAM_API_KEY:
        return f"SCW{secrets.token_hex(9).upper()[:17]}"
    locality = properties.get("region") or properties.get("zone")
    return f"{locality}/{uuid4()}" if locality else str(uuid4())
