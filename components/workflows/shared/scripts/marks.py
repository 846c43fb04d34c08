"""What the templates, foxctl and give_up.py agree on."""

LIMITED = {"foxhunt.io/node-wait": "limited"}
"""The label of a pod that may wait for a node only so long."""
GAVE_UP = "foxhunt.io/gave-up"
"""On a run that was stopped for want of a node: why."""
STOP = {"shutdown": "Stop", "activeDeadlineSeconds": 1, "suspend": None}
"""Before Argo 4.0.10, a step that waits for a lock heeds only the deadline. The exit handler heeds neither."""
