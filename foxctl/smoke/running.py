"""Starts the test's Jobs, and watches each until it has ended, the time is up or the test is stopped."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import httpx2
from lightkube import ApiError

from foxcore.objects.manifest import Json
from foxcore.placement.pool import Pool
from foxcore.pods.requests import Amounts
from foxcore.rules.survey import Survey
from foxctl.checklist import Item
from foxctl.console import progress
from foxctl.live.connection import Connection
from foxctl.live.inventory import Inventory, collection_path
from foxctl.live.objects import Live, Pod
from foxctl.live.pending import diagnose
from foxctl.smoke.allocatable import compare_allocatable, room_on
from foxctl.smoke.cleanup import SECONDS_BETWEEN_LOOKS, is_transient
from foxctl.smoke.images import Images
from foxctl.smoke.jobs import RUN_LABEL, SCRATCH, Jobs
from foxctl.smoke.plan import Plan
from foxctl.smoke.sighting import Sighting
from foxctl.smoke.verdicts import NO_NODE, judge_minio, judge_node, judge_pull
from foxctl.tables import printable
from foxctl.target import Target

_ORDER = ("wake", "pod", "gpu", "minio", "image", "allocatable")
_SECONDS_UNTIL_EXPLAINED = 30
_SECONDS_OF_GRACE = 60


@dataclass
class Trial:
    job: Json
    pool: Pool
    judge: Callable[[Sighting], Iterator[Item]]
    is_first: bool = False
    """The others on its pool wait for a node, or they might be the ones to wake it."""
    is_started: bool = False
    items: list[Item] | None = None
    explained: str = ""

    @property
    def name(self) -> str:
        return str(self.job["metadata"]["name"])


def trials_of(plan: Plan, jobs: Jobs) -> tuple[list[Trial], list[Item]]:
    """And what no trial covers."""
    images, pools = Images.of(Survey(plan.platform)), plan.platform.pools
    trials, left_out = [], [*plan.left_out, *images.not_named()]
    for number, visit in enumerate(plan.visits):
        pool, judge = visit.pool, partial(judge_node, visit, images.cuda_on(visit.pool))
        trials.append(Trial(jobs.node(number, pool, with_gpu=visit.with_gpu), pool, judge, is_first=True))
        if bucket := plan.bucket:
            trials.append(Trial(jobs.minio(number, pool, bucket), pool, partial(judge_minio, pool.name, bucket)))
    if not plan.bucket:
        why = "MinIO is off, or workflows may write no bucket that keeps no versions."
        left_out.append(Item("minio", "every pool", "not checked", why))
    for number, (pull, name) in enumerate(images.spread([visit.pool.name for visit in plan.visits]).items()):
        if name:
            trials.append(Trial(jobs.pull(number, pools[name], pull), pools[name], partial(judge_pull, name, pull)))
        else:
            left_out.append(Item("image", pull.image, "not checked", "None of the pools that were tried uses it."))
    return trials, list(dict.fromkeys(left_out))  # An image may be pulled with several logins.


class Run:
    def __init__(self, plan: Plan, name: str, connection: Connection, target: Target) -> None:
        self._plan, self._connection, self._target = plan, connection, target
        self._jobs = Jobs(plan.platform.site, name, plan.seconds)
        self._trials, self._left_out = trials_of(plan, self._jobs)
        self._rooms: dict[str, Amounts] = {}

    def to_its_end(self, is_stopped: Callable[[], bool]) -> list[Item]:
        started = explained = time.monotonic()
        for zone, stacks_class in self._plan.classes.items():
            self._create("storageclasses", self._jobs.scratch_class(zone, stacks_class))
        while not is_stopped() and any(trial.items is None for trial in self._trials):
            now = time.monotonic()
            is_overdue = now - started >= self._plan.seconds
            explains = now - explained >= _SECONDS_UNTIL_EXPLAINED
            explained = now if explains else explained
            try:
                self._look(is_overdue=is_overdue, explains=explains)
            except (ApiError, httpx2.TransportError) as error:
                if not is_transient(error) or now - started > self._plan.seconds + _SECONDS_OF_GRACE:
                    raise
            time.sleep(SECONDS_BETWEEN_LOOKS)
        stopped = Sighting(given_up="The test was stopped.")
        items = [item for trial in self._trials for item in trial.items or trial.judge(stopped)]
        sizes = compare_allocatable(self._plan.platform, [visit.pool for visit in self._plan.visits], self._rooms)
        return sorted([*items, *self._left_out, *sizes], key=lambda item: _ORDER.index(item.check))

    def _look(self, *, is_overdue: bool, explains: bool) -> None:
        cluster, ours = Inventory(self._connection), f"{RUN_LABEL}={self._jobs.run}"
        jobs = {each.name: each for each in cluster.all(Live, "batch/v1", "jobs", labelSelector=ours)}
        pods = {each.owner.get("name"): each for each in cluster.all(Pod, "v1", "pods", labelSelector=ours)}
        for trial in (each for each in self._trials if each.items is None):
            nodes = tuple(node for node in cluster.nodes_of(trial.pool.name) if node.is_usable)
            so_far = Sighting(pods.get(trial.name), nodes)
            if not trial.is_started:
                seen = self._start(trial, so_far, is_overdue=is_overdue)
            elif job := jobs.get(trial.name):
                seen = self._follow(trial, job, so_far, cluster, is_overdue=is_overdue, explains=explains)
            else:
                seen = Sighting(given_up=f"Something deleted the Job {trial.name}, perhaps another smoke test.")
            if seen:
                trial.items = list(trial.judge(seen))

    def _start(self, trial: Trial, seen: Sighting, *, is_overdue: bool) -> Sighting | None:
        """None while there is more to come, as for `_follow`."""
        if is_overdue:
            return Sighting(given_up="The time was up before its turn." if seen.nodes else NO_NODE)
        if not trial.is_first and not seen.nodes:
            is_awaited = any(each.is_first and each.pool is trial.pool and not each.items for each in self._trials)
            return None if is_awaited else Sighting(given_up=NO_NODE)
        self._target.vouch_for(trial.job)
        try:
            self._create("jobs", trial.job)
        except ApiError as error:
            if is_transient(error):
                raise
            return replace(seen, problem=f"The cluster refuses its Job: {error.status.message}")
        trial.is_started = True
        return None

    def _follow(
        self, trial: Trial, job: Live, seen: Sighting, cluster: Inventory, *, is_overdue: bool, explains: bool
    ) -> Sighting | None:
        pod = seen.pod
        if pod is None:
            if refusals := [each for each in cluster.warnings_about(job) if "forbidden" in each.get("message", "")]:
                return replace(seen, problem=f"The cluster refuses its pod: {refusals[-1]['message']}")
            return replace(seen, problem="Its Job has no pod.") if is_overdue else None
        if not seen.has_ended and not is_overdue:
            if explains and (why := self._why_waiting(pod, cluster)) != trial.explained:
                trial.explained = why
                progress(printable(f"{trial.name}, on {trial.pool.name}: {why}"))
            return None
        if trial.is_first:
            seen = replace(seen, woke_its_pool="TriggeredScaleUp" in _from_the_autoscaler(pod, cluster))
            if node := next((each for each in seen.nodes if each.name == pod.node), None):
                self._rooms[trial.pool.name] = room_on(node, cluster, self._plan.platform)
        if pod.is_finished:
            return seen
        late = "" if seen.has_ended else f"Not done after {self._plan.seconds / 60:g} minutes. "
        return replace(seen, problem=late + self._why_waiting(pod, cluster))

    def _why_waiting(self, pod: Pod, cluster: Inventory) -> str:
        reason = diagnose(pod, cluster, self._plan.platform.pools)
        said = [reason.text if reason else "It is running."]
        if not pod.node and (events := _from_the_autoscaler(pod, cluster)):
            said.append(f"The autoscaler says: {[*events.values()][-1]}")
        claim = cluster.claims.get(f"{pod.key}-{SCRATCH}")
        for event in cluster.warnings_about(claim)[-1:] if claim else ():
            said.append(f"Its claim reports: {event.get('message')}")
        return " ".join(said)

    def _create(self, plural: str, body: Json) -> None:
        path = collection_path(body["apiVersion"], plural, body["metadata"].get("namespace"))
        try:
            self._connection.request("POST", path, json=body)
        except ApiError as error:
            if error.response.status_code != httpx2.codes.CONFLICT:  # An earlier try got through.
                raise


def _from_the_autoscaler(pod: Pod, cluster: Inventory) -> dict[str, str]:
    """Its messages about the pod, by reason, the latest last."""
    events = (each for each in cluster.events_about(pod) if "ScaleUp" in each.get("reason", ""))
    return {each["reason"]: each.get("message", "") for each in events}
