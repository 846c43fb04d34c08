"""The process that plays everything a sandbox lacks: Scaleway's provider, nodes, volumes, autoscaler and kubelet."""

import logging
import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread
from typing import Any, NoReturn

from lightkube import ApiError, codecs

from foxcore.objects.manifest import Json
from foxctl.sandbox.client import connect
from foxctl.sandbox.runtime.object_storage import ObjectStorage
from foxctl.sandbox.runtime.runtime import Runtime
from foxctl.sandbox.scaleway.cloud import Cloud
from foxctl.sandbox.scaleway.provider import serve_provider
from foxctl.sandbox.simulation.autoscaler import Autoscaler
from foxctl.sandbox.simulation.controls import Controls
from foxctl.sandbox.simulation.kubelet import sync_pod
from foxctl.sandbox.simulation.kubelet_server import serve_kubelet
from foxctl.sandbox.simulation.node_wait import fail_overdue_steps
from foxctl.sandbox.simulation.nodes import sync_nodes
from foxctl.sandbox.simulation.view import WATCHED, View, create_if_missing
from foxctl.sandbox.simulation.volumes import create_kapsule_classes, reclaim, sync_claim
from foxctl.sandbox.state import SandboxState

_TICK_SECONDS = 0.1
_RESYNC_SECONDS = 10.0


class Simulator:
    def __init__(self, state: SandboxState) -> None:
        self._state = state
        self._client = connect(state)
        self._cloud = Cloud(state.folder)
        self._controls = Controls(state.folder)
        self._autoscaler = Autoscaler(self._client, self._cloud)
        self._changed = Event()
        self._object_storage = ObjectStorage(state)
        self._runtime = Runtime(state, self._client, self._object_storage.address, self._changed.set)
        self._kubelet_port = serve_kubelet(state, self._client, self._controls)
        self._created: list[Json] = []
        self._next_look = 0.0

    def run(self) -> NoReturn:
        """Looks at everything afresh whenever the cluster, the account or the controls have changed."""
        create_kapsule_classes(self._client)
        for kind, scope in WATCHED.items():
            Thread(target=self._watch, args=(kind, scope), daemon=True).start()
        _server, port = serve_provider(self._cloud, self._state.kubeconfig)
        self._state.provider_port.write_text(str(port))
        seen = None
        while True:
            time.sleep(_TICK_SECONDS)
            files = self._cloud.stored.text(), self._controls.stored.text()
            if self._changed.is_set() or files != seen or time.monotonic() >= self._next_look:
                self._changed.clear()
                seen, self._next_look = files, time.monotonic() + _RESYNC_SECONDS
                with self._carrying_on():
                    self._look()

    def _look(self) -> None:
        view, account = View.of(self._client), self._cloud.stored.read()
        with self._carrying_on():
            self._object_storage.sync(account)  # Before any pod that needs its bucket.
        self._runtime.forget_all_but(pod for pod in view.pods.values() if pod["spec"].get("nodeName") in view.nodes)
        for pod in view.pods.values():
            with self._carrying_on():
                self._look_again_in(sync_pod(self._client, self._controls, view, pod, self._runtime))
        with self._carrying_on():
            fail_overdue_steps(self._client, view)
        for claim in view.claims.values():
            with self._carrying_on():
                sync_claim(self._client, self._cloud, view, claim)
        for volume in view.volumes.values():
            with self._carrying_on():
                reclaim(self._client, self._cloud, volume)
        nodes_changed = sync_nodes(self._client, view, account, self._kubelet_port)
        settings = self._controls.stored.read()
        for body in settings.stand_ins:
            if body not in self._created:
                with self._carrying_on():
                    create_if_missing(self._client, codecs.from_dict(body))
                    self._created.append(body)
        if settings.autoscaler and not nodes_changed:
            self._autoscaler.scale_up(view, account)
            self._look_again_in(self._autoscaler.scale_down(view, account, settings.scale_down_seconds))

    def _look_again_in(self, seconds: float | None) -> None:
        self._next_look = min(self._next_look, time.monotonic() + (math.inf if seconds is None else seconds))

    def _watch(self, kind: Any, scope: str | None) -> NoReturn:
        while True:
            with self._carrying_on():
                for _ in self._client.watch(kind, namespace=scope):
                    self._changed.set()
            time.sleep(1)

    @contextmanager
    def _carrying_on(self) -> Iterator[None]:
        """Like any controller, it logs a failure and tries again: one odd object must not stop the rest."""
        try:
            yield
        except Exception as error:
            if not (isinstance(error, ApiError) and error.status.code in (404, 409)):
                logging.exception("Trying again")
            self._look_again_in(1)


if __name__ == "__main__":
    Simulator(SandboxState(Path(sys.argv[1]))).run()
