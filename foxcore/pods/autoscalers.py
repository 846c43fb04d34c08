"""The HorizontalPodAutoscalers, which overrule their targets' `replicas`."""

from collections.abc import Iterable

from foxcore.objects.field import Field
from foxcore.pods.workload import kind_of, namespace_of


class Autoscalers:
    def __init__(self, objects: Iterable[Field], default_namespace: str) -> None:
        self._namespace = default_namespace
        self._by_target: dict[tuple[str, str, str], Field] = {}
        for body in (body for body in objects if body["kind"].text == "HorizontalPodAutoscaler"):
            target = body["spec"]["scaleTargetRef"]
            self._by_target[namespace_of(body, default_namespace), target["kind"].text, target["name"].text] = body

    def of(self, body: Field) -> Field | None:
        """An autoscaler leaves alone a workload that is scaled to 0."""
        if not self._by_target or body["spec"]["replicas"].integer == 0:
            return None
        return self._by_target.get((namespace_of(body, self._namespace), kind_of(body), body["metadata"]["name"].text))

    def at_least(self, body: Field) -> Field:
        """The workload, with no fewer replicas than its autoscaler keeps."""
        least = autoscaler["spec"]["minReplicas"] if (autoscaler := self.of(body)) else body.nothing()
        if least.integer and least.integer > (body["spec"]["replicas"].integer or 1):
            return body.updated({"spec": body["spec"].updated({"replicas": least})})
        return body
