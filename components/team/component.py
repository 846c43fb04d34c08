from components.declare import KubernetesComponent


class TeamManifests(KubernetesComponent):
    """Objects from manifests/ that belong to no other component."""

    token = "foxhunt:index:TeamManifests"
