from components.declare import KubernetesComponent


class TeamSecrets(KubernetesComponent):
    """The Secrets of the `secrets` setting."""

    token = "foxhunt:index:TeamSecrets"
