"""The duties of a replaced workload and of a replaced Service: the same data, behind the same address."""

from collections.abc import Iterator
from dataclasses import replace

from foxcore.objects.field import Field
from foxcore.placement.selectors import Labels, Selector
from foxcore.pods.pod import Pod
from foxcore.pods.workload import read_workload
from foxcore.rules.reach.duties import Lapse, Swap
from foxcore.rules.reach.network import Network, Service, network_of, ports_of, protocol_of
from foxcore.rules.reach.policies import Policy


def pods_still_serve(swap: Swap) -> Iterator[Lapse]:
    ours, theirs = _pod_of(swap.ours, swap.namespace), _pod_of(swap.theirs, swap.namespace)
    if ours is None or theirs is None:
        return
    if ours.lifetime == "service" and swap.theirs["spec"]["replicas"].integer == 0:
        yield Lapse(swap.theirs["spec"]["replicas"], "replicas", "runs no pod", "Write `replicas: 1`.")
    yield from _claims(ours, theirs)
    yield from _selections(swap, ours, theirs)
    declared = {each.name for each in swap.survey.platform.manifests if each.kind == "Secret"}
    lost = _secrets_read(ours) - _secrets_read(theirs)
    main = next((each["name"].text for each in ours.spec["containers"]), "")
    if main in (each["name"].text for each in theirs.containers):  # A sidecar that reads one is no help to the server.
        lost |= _secrets_read(ours, main) - _secrets_read(theirs, main)
    for name in sorted(lost & declared):
        problem = f"does not read the Secret {name}, so it may not have the keys that the stack's other pods use"
        yield Lapse(theirs.at["containers"], name, problem, "Keep the variables that come from it.", is_certain=False)


def _secrets_read(pod: Pod, container: str | None = None) -> set[str]:
    containers = [each for each in pod.containers if container in (None, each["name"].text)]
    only = replace(pod, spec=pod.spec.updated({"initContainers": [], "containers": containers}))
    return {each.name.text for each in only.references if each.kind == "Secret"}


def service_still_leads(swap: Swap) -> Iterator[Lapse]:
    network, spec = network_of(swap.survey), swap.theirs["spec"]
    ours, theirs = Service(swap.ours, swap.namespace), Service(swap.theirs, swap.namespace)
    servers = list(_successors(ours, swap))
    if theirs.selector is None:
        yield Lapse(spec, "selector", "selects no pod, so where it leads is not known", "Add `selector`.", False)
    elif servers and not any(theirs.selector.selects(Labels.of(pod.labels)) for pod in servers):
        others = network.behind(theirs)
        outcome = f"leads to {next(iter(others)).name}" if others else "refuses every connection"
        problem = f"its selector does not match {servers[0].name}, so it {outcome}"
        yield Lapse(spec["selector"], "selector", problem, f"Select {_labels(servers[0])}.", is_certain=not others)
    for entry in ours.ports:
        number = entry["port"].text
        kept = next((e for e in theirs.ports if (e["port"].text, protocol_of(e)) == (number, protocol_of(entry))), None)
        if kept is None and theirs.forwards:
            yield Lapse(spec["ports"], number, f"lacks the port {number}, which its clients use", "Add the port.")
        elif kept is not None and theirs.forwards:
            yield from _same_target(entry, kept, [pod for pod in servers if pod.owner], network, swap)


def _same_target(ours: Field, theirs: Field, servers: list[Pod], network: Network, swap: Swap) -> Iterator[Lapse]:
    """Only of the stack's own pod is it known where it listens."""
    written = {str(each) for each in swap.survey.platform.manifests if each.author == "stack"}
    for pod in (pod for pod in servers if pod.at.source.object in written):
        before, after = network.target_of(ours, pod).number, network.target_of(theirs, pod).number
        if after is not None and before != after:
            problem = f"leads {ours['port'].text} to the port {after}, while {pod.name} serves on {before}"
            yield Lapse(theirs["targetPort"], ours["port"].text, problem, f"Write `targetPort: {before}`.")


def _successors(service: Service, swap: Swap) -> Iterator[Pod]:
    """The pods that it selected among the stack's own, or what has replaced them."""
    for manifest in swap.survey.platform.manifests:
        original = manifest.replaces or manifest
        if original.author == "stack" and original.namespace == service.namespace and service.selector:
            before = _pod_of(Field.of(original), service.namespace)
            if before and service.selector.selects(Labels.of(before.labels)):
                yield from filter(None, [_pod_of(Field.of(manifest), service.namespace)])


def _claims(ours: Pod, theirs: Pod) -> Iterator[Lapse]:
    mounted = list(_mounts(theirs))
    for claim, before, _ in {each[0]: each for each in _mounts(ours)}.values():
        path = before["mountPath"].text
        mounts = [(mount, container) for name, mount, container in mounted if name == claim]
        fix = f"Mount the claim {claim} at {path}."
        if not mounts:
            problem = f"does not mount the claim {claim}: what it holds is out of sight, and new data goes elsewhere"
            yield Lapse(theirs.at["volumes"], claim, problem, fix)
        elif not before["readOnly"] and all(mount["readOnly"].value is True for mount, _ in mounts):
            yield Lapse(mounts[0][0], claim, f"cannot write to the claim {claim}", "Remove `readOnly`.")
        elif not any(_is_used(mount, container, before, ours) for mount, container in mounts):
            problem = f"mounts another part of the claim {claim}, or at a path that its arguments do not name"
            yield Lapse(mounts[0][0], claim, problem, fix, is_certain=False)


def _mounts(pod: Pod) -> Iterator[tuple[str, Field, Field]]:
    """Each claim that a lasting container mounts, with the mount and the container."""
    claims = {volume["name"].text: volume["persistentVolumeClaim"] for volume in pod.at["volumes"]}
    for container in pod.at["containers"]:
        for mount in container["volumeMounts"]:
            if claim := claims.get(mount["name"].text):
                yield (
                    claim["claimName"].text,
                    mount.updated(claim.only("readOnly").value if claim["readOnly"] else {}),
                    container,
                )


def _is_used(mount: Field, container: Field, before: Field, ours: Pod) -> bool:
    """If our container was told the path, theirs must be told the one that it mounts."""

    def names(told: Field, path: str) -> bool:
        return any(path.rstrip("/") in each.text for each in told.only("command", "args", "env").walk())

    was_told = any(names(each, before["mountPath"].text) for each in ours.at["containers"])
    path = mount["mountPath"].text
    is_found = names(container, path) if was_told else path == before["mountPath"].text
    return is_found and mount["subPath"].text == before["subPath"].text


def _selections(swap: Swap, ours: Pod, theirs: Pod) -> Iterator[Lapse]:
    """A Service that was replaced too answers for itself."""
    before, after = Labels.of(ours.labels), Labels.of(theirs.labels)
    at = theirs.labels or swap.theirs
    for manifest in swap.survey.platform.manifests:
        if (
            manifest.namespace != swap.namespace
            or manifest.replaces
            or manifest.kind not in ("Service", "NetworkPolicy")
        ):
            continue
        body, is_service = Field.of(manifest), manifest.kind == "Service"
        service = Service(body, swap.namespace)
        selector: Selector | None = service.selector if is_service else Policy(body, swap.namespace).selector
        if selector is None or not selector.selects(before):
            continue
        if not selector.selects(after):
            outcome = "nothing reaches it" if is_service else "that policy no longer guards it"
            problem = f"its pods lack {selector}, which {manifest} selects, so {outcome}"
            yield Lapse(at, str(manifest), problem, "Keep that label on the pod's template.", is_certain=is_service)
        elif is_service and (listed := {port["containerPort"].text for port in ports_of(theirs)}):
            for target in (entry["targetPort"] or entry["port"] for entry in service.ports):
                if target.integer and target.text not in listed:
                    problem = f"does not list the port {target.text}, where {manifest} sends its clients"
                    yield Lapse(ports_of(theirs)[0], target.text, problem, "Serve on that port.", is_certain=False)


def _pod_of(body: Field, namespace: str) -> Pod | None:
    workload = read_workload(body, namespace)
    return next(iter(workload.pods), None) if workload else None


def _labels(pod: Pod) -> str:
    return ", ".join(f"{key}: {value}" for key, value in Labels.of(pod.labels).values.items() if value)
