from components.declare import KubernetesComponent


class Runner(KubernetesComponent):
    """One GitLab runner: its token, its accounts and its Helm release."""
