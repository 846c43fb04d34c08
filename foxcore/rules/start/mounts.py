"""A pod that has its volume must also be able to mount it, and find its data there."""

from collections.abc import Iterator

from foxcore.errors import suggest
from foxcore.objects.field import Field
from foxcore.pods.pod import Pod
from foxcore.rules.admit.refusal import container_name, known_pods
from foxcore.rules.admit.standards import effective
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.survey import Placed, Survey

VOLUME_MODE = Rule(
    "volume-mode",
    "error",
    finds="A container mounts a claim whose `volumeMode` is Block, or takes a file system's claim as a device. "
    "It never starts.",
    remedy="Use `volumeDevices` for a Block claim, and `volumeMounts` for any other.",
)
UNUSABLE_MOUNT = Rule(
    "unusable-mount",
    "warning",
    finds="A `subPath` is no file of its ConfigMap or Secret, so an empty folder is mounted. Or a user other than "
    "root mounts a disk for writing, or files that only root may read, and nothing gives them to it.",
    remedy="Correct the `subPath`, or set the pod's `fsGroup`. Mount a disk that is only read with `readOnly: true`.",
)


def mounts_are_usable(survey: Survey) -> Iterator[Finding]:
    for pod in known_pods(survey):
        placed = survey.placed[pod]
        disks = {mount.volume: mount for mount, disk in placed.volumes if disk.is_block}
        yield from _modes(placed, survey)
        yield from _sub_paths(pod, survey)
        for volume in () if pod.is_partial or pod.spec["securityContext"]["fsGroup"].is_set else pod.spec["volumes"]:
            disk = disks.get(volume["name"].text)
            yield from _owner(pod, volume, disk.name) if disk else _readers(pod, volume)


def _uses(pod: Pod, volume: str, key: str = "volumeMounts") -> Iterator[tuple[Field, Field]]:
    """Each container that has the volume under that key, with its entry."""
    return ((container, use) for container in pod.containers for use in container[key] if use["name"].text == volume)


def _modes(placed: Placed, survey: Survey) -> Iterator[Finding]:
    pod = placed.pod
    for mount, _ in placed.volumes:
        spec = survey.inventory.claim_spec_of(mount, pod.namespace)
        if spec is None or spec["volumeMode"].is_open:
            continue
        mode = spec["volumeMode"].text or "Filesystem"
        wrong, right = ("volumeMounts", "volumeDevices") if mode == "Block" else ("volumeDevices", "volumeMounts")
        for container, use in _uses(pod, mount.volume, wrong):
            message = (
                f"{pod.name} never starts: {container_name(container)} has the claim {mount.name.text} under "
                f"`{wrong}`, and its `volumeMode` is {mode}."
            )
            yield VOLUME_MODE.at(use, mount.name.text, message, f"List it under `{right}`.")


def _sub_paths(pod: Pod, survey: Survey) -> Iterator[Finding]:
    volumes = {volume["name"].text: volume for volume in pod.spec["volumes"]}
    for use in (use for container in pod.containers for use in container["volumeMounts"].having("subPath")):
        volume, path = volumes.get(use["name"].text, use.nothing()), use["subPath"]
        kind, source = ("Secret", volume["secret"]) if volume["secret"] else ("ConfigMap", volume["configMap"])
        name = (source["secretName"] or source["name"]).text
        listed = [item["path"].text for item in source["items"]]
        files = (listed or survey.inventory.keys(kind, pod.namespace, name)) if source else None
        if files is None or not path.text or any("{{" in file for file in files):
            continue
        if not any(f"{file}/".startswith(f"{path.text.rstrip('/')}/") for file in files):
            message = f"{pod.name} would get an empty folder: the volume of {kind}/{name} has no file {path.text}."
            yield UNUSABLE_MOUNT.at(path, path.text, message, suggest(path.text, sorted(files)))


def _readers(pod: Pod, volume: Field) -> Iterator[Finding]:
    """Such files belong to the user and the group root, and a container is often in that group."""
    mode, name = (volume["secret"] or volume["configMap"] or volume["projected"])["defaultMode"], volume["name"].text
    if mode.integer is not None and not mode.integer & 0o044:
        for user in (effective(pod, container, "runAsUser") for container, _ in _uses(pod, name)):
            if user.integer:
                message = f"{pod.name} runs as the user {user.text}, and only root may read the files of {name}."
                yield UNUSABLE_MOUNT.at(mode, name, message, "Set `fsGroup` in the pod's `securityContext`.")


def _owner(pod: Pod, volume: Field, claim: Field) -> Iterator[Finding]:
    """A container that may run as root can hand the disk over."""
    if volume["persistentVolumeClaim"]["readOnly"].value is True:
        return
    writers = [each for each, use in _uses(pod, volume["name"].text) if use["readOnly"].value is not True]
    users = [effective(pod, container, "runAsUser") for container in writers]
    if users and all(user.integer for user in users):
        message = (
            f"{pod.name} runs as the user {users[0].text} with no `fsGroup`, so it may not be allowed to write to "
            f"{claim.text}. A new disk belongs to root."
        )
        fix = "Set `fsGroup` in the pod's `securityContext`, or mount the disk with `readOnly: true`."
        yield UNUSABLE_MOUNT.at(users[0], claim.text, message, fix)
