"""A real Prometheus server that is handed its samples. conda-forge's build comes without promtool."""

import re
import struct
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

import httpx2

from foxctl.sandbox.toolchain.tools import tool
from tests.support.minio import free_port
from tools.waiting import wait_until

STALE = struct.pack("<Q", 0x7FF0000000000002)
"""What Prometheus stores when a scrape no longer has a series."""


@dataclass(frozen=True)
class Prometheus:
    client: httpx2.Client

    def get(self, path, **params):
        answer = self.client.get(f"/api/v1/{path}", params=params).json()
        assert answer["status"] == "success", answer
        return answer["data"]

    def write(self, series):
        """`series` maps `name{label="value"}` to its samples by second. None ends a series."""
        request = b"".join(_field(1, _time_series(*each)) for each in series.items())
        # Snappy's block format, with one literal.
        body = _varint(len(request)) + b"\xfc" + struct.pack("<I", len(request) - 1) + request
        answer = self.client.post("/api/v1/write", content=body)
        assert answer.is_success, answer.text

    @property
    def rules(self):
        return [rule for group in self.get("rules")["groups"] for rule in group["rules"]]

    def firing(self, name, at):
        """The labels for which a rule's expression held at each minute of its `for`.

        The server runs its rules only in the present, so this stands in for its timer.
        """
        found = []
        for rule in (rule for rule in self.rules if rule["name"] == name):
            window = {"start": at - rule["duration"], "end": at, "step": 60}
            results = self.get("query_range", query=rule["query"], **window)["result"]
            found += [each["metric"] for each in results if len(each["values"]) > rule["duration"] // 60]
        return found


@contextmanager
def running_prometheus(folder, rules):
    """It scrapes nothing, and keeps years of samples in memory."""
    (folder / "alerts.yml").write_text(rules)
    (folder / "prometheus.yml").write_text("global: {evaluation_interval: 1s}\nrule_files: [alerts.yml]\n")
    address = f"127.0.0.1:{free_port()}"
    flags = [f"--storage.tsdb.{flag}=20y" for flag in ("min-block-duration", "max-block-duration", "retention.time")]
    command = [tool("prometheus"), f"--web.listen-address={address}", "--web.enable-remote-write-receiver", *flags]
    with (folder / "log").open("w") as log, httpx2.Client(base_url=f"http://{address}", timeout=60) as client:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        try:
            wait_until(lambda: process.poll() is not None or "ready to receive" in (folder / "log").read_text())
            assert process.poll() is None, (folder / "log").read_text()
            yield Prometheus(client)
        finally:
            process.kill()
            process.wait()


def _time_series(selector, samples):
    labels = {"__name__": selector.partition("{")[0], **dict(re.findall(r'(\w+)="([^"]*)"', selector))}
    encoded = [_field(1, _field(1, key.encode()) + _field(2, labels[key].encode())) for key in sorted(labels)]
    for second, value in sorted(samples.items()):
        number = STALE if value is None else struct.pack("<d", value)
        encoded.append(_field(2, b"\x09" + number + b"\x10" + _varint(second * 1000)))
    return b"".join(encoded)


def _field(number, content):
    """Of a protocol buffer."""
    return bytes([number << 3 | 2]) + _varint(len(content)) + content


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
