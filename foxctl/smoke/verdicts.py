"""From what was seen of a Job to what it proves."""

import re
from collections.abc import Iterator

from foxcore.placement.pool import GPU
from foxctl.checklist import Item
from foxctl.smoke.images import Pull, Version
from foxctl.smoke.plan import Visit
from foxctl.smoke.sighting import Sighting

# Drivers from 610 on say "KMD Version" and "CUDA UMD Version".
_BANNER = re.compile(r"(?:Driver|KMD) Version: *([\d.]+) +CUDA (?:UMD )?Version: *(\d+)\.(\d+)")
_HELP = "See docs/operate/troubleshooting.md#"
NO_NODE = "The pool has no ready node."


def judge_node(visit: Visit, cuda: Version | None, seen: Sighting) -> Iterator[Item]:
    name = visit.pool.name
    if visit.is_empty or not visit.pool.min_nodes:
        yield _wake(visit, seen)
    lacks_gpu = visit.with_gpu and bool(seen.nodes) and not any(node.gpus for node in seen.nodes)
    if seen.is_done and seen.pod:
        yield Item("pod", name, "pass", f"It wrote and read a scratch volume on {seen.pod.node}.")
    elif (visit.is_empty and not seen.nodes and not seen.state) or lacks_gpu:
        yield Item("pod", name, "not checked", seen.given_up or ("It got no GPU." if lacks_gpu else NO_NODE))
    else:
        yield _not_done("pod", name, seen, "Run: foxctl doctor")
    if lacks_gpu and not seen.given_up:
        message = f"Node {seen.nodes[0].name} offers no {GPU}."
        fix = "See that the GPU operator's pods in kube-system run there. They may not tolerate the pool's taints."
        yield Item("gpu", name, "fail", message, fix)
    elif visit.pool.node_type.gpus:
        yield _gpu(visit, cuda, seen)


def judge_minio(pool: str, bucket: str, seen: Sighting) -> Iterator[Item]:
    if seen.is_done:
        yield Item("minio", pool, "pass", f"A pod wrote, read and removed an object in {bucket}.")
    else:
        yield _not_done("minio", pool, seen, f"{_HELP}a-pod-cannot-connect-to-minio-or-is-denied")


def judge_pull(pool: str, pull: Pull, seen: Sighting) -> Iterator[Item]:
    if not seen.was_pulled:
        fix = f"Check that it was pushed, and the pull secrets in {pull.namespace}. {_HELP}imagepullbackoff"
        yield _not_done("image", pull.image, seen, fix)
    elif seen.exited_well or "executable file not found" in seen.last_words:
        yield Item("image", pull.image, "pass", f"Pulled on {pool}.")
    else:
        yield Item("image", pull.image, "warn", f"Pulled on {pool}, but it did not start: {seen.last_words}")


def _not_done(check: str, subject: str, seen: Sighting, fix: str) -> Item:
    if seen.given_up or seen.exited_well:
        return Item(check, subject, "not checked", seen.given_up or "The pod ended, and reported nothing.")
    return Item(check, subject, "fail", seen.last_words, fix if seen.pod else "")  # With no pod, it was refused.


def _wake(visit: Visit, seen: Sighting) -> Item:
    name, again = visit.pool.name, f"Once it is empty, run: foxctl smoke --pool {visit.pool.name}"
    if not visit.is_empty:
        return Item("wake", name, "not checked", "It has a node already.", again)
    if not seen.nodes and not (seen.pod and seen.pod.node):
        return _not_done("wake", name, seen, f"{_HELP}an-empty-pool-does-not-wake")
    if not seen.woke_its_pool:
        return Item("wake", name, "not checked", "A node came, but no event says that it came for our pod.", again)
    return Item("wake", name, "pass", "A pod that selects the pool and its zone, and has a volume, got a new node.")


def _gpu(visit: Visit, needed: Version | None, seen: Sighting) -> Item:
    name = visit.pool.name
    if not visit.with_gpu:
        return Item("gpu", name, "not checked", "Other pods hold every GPU of the pool.")
    if seen.report.startswith("nvidia-smi failed"):
        message = f"The pod was given a GPU, and {seen.report.splitlines()[0]}"
        return Item("gpu", name, "fail", message, "Read the logs of the GPU operator's pods in kube-system.")
    if not (banner := _BANNER.search(seen.report)):
        return Item("gpu", name, "not checked", seen.given_up or "No pod reported the driver's version.")
    offered = int(banner[2]), int(banner[3])
    message = f"A pod got a GPU. Its driver, {banner[1]}, supports CUDA {_dotted(offered)}"
    if needed is None:
        return Item("gpu", name, "not checked", f"{message}. No image's name says which version it needs.")
    message += f", and the images need {_dotted(needed)}."
    if offered >= needed:
        return Item("gpu", name, "pass", message)
    fix = f"Build the images on CUDA {_dotted(offered)}."
    if offered[0] == needed[0]:
        return Item("gpu", name, "warn", f"{message} Compiled kernels should run, but PTX is rejected.", fix)
    return Item("gpu", name, "fail", message, fix)


def _dotted(version: Version) -> str:
    return "{}.{}".format(*version)
