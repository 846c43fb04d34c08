from types import SimpleNamespace

import httpx2

from foxctl.runs import logs
from foxctl.runs.logs import LogStreams


def test_a_stream_that_is_cut_is_reopened_after_its_last_line_while_the_container_runs(monkeypatch):
    said, asked = [], []

    def log(name, *, since, **_):
        asked.append(since)
        yield f"epoch {len(asked)}"
        raise httpx2.ReadError("cut")

    streams = LogStreams(SimpleNamespace(client=SimpleNamespace(log=log)), said.append)
    for second, state in [(0, "waiting"), (100, "running"), (105, "running"), (400, "running"), (900, "terminated")]:
        monkeypatch.setattr(logs, "monotonic", lambda second=second: second)
        containers = [{"name": name, "state": {state: {}}} for name in ("wait", "main")]
        pod = {"metadata": {"uid": "1", "name": "p", "namespace": "n"}, "status": {"containerStatuses": containers}}
        streams.follow(pod, "train")
        streams.drain()

    assert asked == [None, 300]
    assert [line.partition(":")[0] for line in said] == ["train | epoch 1", "warning", "train | epoch 2"]
