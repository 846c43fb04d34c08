"""Lets a step finish its outputs when it is stopped.

Argo's `wait` container uploads whatever there is as soon as it gets SIGTERM, so that signal is held back. It cannot
be dropped: if `main` is killed for its memory, nothing else ends `wait`.
"""

import json

from foxcore.objects.manifest import Json

SECONDS_TO_WRITE = 120
"""The longest that Argo's controller waits for a kill command."""
_SECONDS_TO_UPLOAD = 180


def storing_when_stopped(step: Json) -> Json:
    # On a stop, the controller signals one container after another, `main` before `wait`. The sleep ends with `main`.
    kill = json.dumps(["sh", "-c", f"kill -%d 1; sleep {SECONDS_TO_WRITE}"])
    annotations = {**step["metadata"]["annotations"], "workflows.argoproj.io/kill-cmd-main": kill}
    # On a drain or a deadline, the kubelet signals all at once, each after its hook.
    patch = {
        "terminationGracePeriodSeconds": SECONDS_TO_WRITE + _SECONDS_TO_UPLOAD,
        "containers": [{"name": "wait", "lifecycle": {"preStop": {"sleep": {"seconds": SECONDS_TO_WRITE}}}}],
    }
    return {**step, "metadata": {**step["metadata"], "annotations": annotations}, "podSpecPatch": json.dumps(patch)}
