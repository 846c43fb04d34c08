"""One file of alerting rules, in a ConfigMap beside Prometheus."""

from collections.abc import Iterator

import yaml

from components.concept import Concept
from components.monitoring.alerts import rules_file
from components.monitoring.settings import MonitoringSettings
from components.site import Site
from foxcore.objects.manifest import PART_OF, Manifest, kube_object
from foxcore.parts.bundle import Part


class MonitoringConcept(Concept):
    component = "Monitoring"

    monitoring: MonitoringSettings

    def parts(self, site: Site) -> Iterator[Part]:
        manifests, notes = [], []
        if watched := site.monitoring:
            text = yaml.dump(rules_file(self.monitoring, watched, site), Dumper=_Dumper, sort_keys=False, width=120)
            data = {watched.rules_file: text}
            body = kube_object("v1", "ConfigMap", watched.config_map, watched.namespace, labels=PART_OF, data=data)
            manifests.append(Manifest(body, site.stack_file.of("monitoring")))
            if "prometheus" not in site.recipes:
                notes.append(
                    f"No alert fires until your Prometheus loads the ConfigMap {watched.config_map}, "
                    f"or the file that `foxctl render {watched.rules_file}` prints."
                )
            elif not watched.has_receiver:
                notes.append(
                    "Alertmanager has no receiver, so its alerts reach nobody. "
                    "docs/operate/troubleshooting.md#alerts adds one."
                )
        yield Part(
            tuple(manifests),
            name="monitoring",
            type=self.component,
            after=("namespace",),
            line='Monitoring("monitoring", platform.monitoring, secrets, cluster.after(namespace))',
            notes=tuple(notes),
        )


class _Dumper(yaml.SafeDumper):
    """Keeps the lines of an expression."""


_Dumper.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)
)
