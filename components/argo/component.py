from components.declare import KubernetesComponent


class Argo(KubernetesComponent):
    """Argo's Helm release and the account that workflows run as."""
