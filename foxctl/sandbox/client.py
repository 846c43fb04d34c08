from httpx2 import Timeout
from lightkube import Client, KubeConfig

from foxctl.sandbox.state import SandboxState

_TIMEOUT_SECONDS = 120


def connect(state: SandboxState) -> Client:
    """An administrator's client that no proxy setting diverts, with the patience that a busy machine needs."""
    config = KubeConfig.from_file(state.kubeconfig)
    return Client(config, field_manager="foxhunt-sandbox", trust_env=False, timeout=Timeout(_TIMEOUT_SECONDS))
