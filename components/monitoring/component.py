from components.declare import KubernetesComponent


class Monitoring(KubernetesComponent):
    """The alerting rules."""

    token = "foxhunt:index:Monitoring"
