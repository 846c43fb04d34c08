from components.declare import KubernetesComponent


class Workflows(KubernetesComponent):
    """Every Argo template, the stack's and the team's, with what they need."""
