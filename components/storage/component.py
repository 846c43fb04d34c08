from components.declare import KubernetesComponent


class Storage(KubernetesComponent):
    """The storage classes and every claim."""
