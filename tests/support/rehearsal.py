"""An operator in a sandbox, who runs exactly what `foxctl adopt` and `foxctl doctor` print."""

import json
import shlex
import subprocess
import time

from foxctl.replacement import POOL
from foxctl.sandbox.rehearsal import install_commands
from tests.support.sandbox import succeeded, wait_until


class Operator:
    def __init__(self, bench):
        self.bench = bench
        self.preamble = f'export PATH={install_commands(bench.state)}:"$PATH"'
        self.commands = []
        self.ups = []

    def run(self, command):
        self.commands.append(command)
        print(f"{time.strftime('%X')} $ {command}")
        if command.startswith("pulumi up "):
            return self.up(*shlex.split(command)[2:])
        shell, environment = ["sh", "-c", f"{self.preamble} && {command}"], self.bench.environment
        done = subprocess.run(shell, cwd=self.bench.project.root, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        return done

    def up(self, *flags):
        """The sandbox's provider would take over an object that exists. Since 4.29 the real one fails instead."""
        existing = {*self.bench.uids(), *(("Pool", pool.name) for pool in self.bench.cloud.all(POOL))}
        run = succeeded(self.bench.up(*flags))
        created = {(each.kind, each.name.rpartition("/")[2]) for each in run.changes if each.op == "create"}
        assert created & existing == set()
        self.ups.append(run)
        wait_until(self.nodes_match)  # The real provider waits for a pool's nodes too.
        return run

    def doctor(self, *flags):
        done = self.bench.foxctl("doctor", "--sandbox", "--json", *flags)
        assert done.returncode in (0, 1) and done.stdout, done.stderr
        report = json.loads(done.stdout)
        assert report["leftOut"] == []
        assert done.returncode == any(each["severity"] == "error" for each in report["findings"])
        for finding in report["findings"]:
            assert not finding["commands"] or finding["commands"].pop(0) == self.preamble
        return report["findings"]

    def follow(self, findings):
        for finding in findings:
            for command in finding["commands"] if finding["severity"] != "note" else ():
                self.run(command)

    def repair(self, *flags):
        """Follows doctor until it has nothing left to say. Returns the findings of each visit."""
        visits = []
        while True:
            self.settle()
            visits.append([each for each in self.doctor(*flags) if each["severity"] != "note"])
            if not visits[-1]:
                return visits
            assert len(visits) < 12, json.dumps(visits[-1], indent=1)
            self.follow(visits[-1])

    def settle(self):
        """Waits until the nodes match the pools, and each pod runs, has ended or has been refused a node."""

        def is_settled(pod):
            refused = any(each.get("reason") == "Unschedulable" for each in pod["status"].get("conditions", []))
            return not pod["metadata"].get("deletionTimestamp") and (pod["status"]["phase"] != "Pending" or refused)

        wait_until(lambda: self.nodes_match() and all(map(is_settled, self.bench.get("pods"))))

    def nodes_match(self):
        wanted = {pool.node_name(node) for pool in self.bench.cloud.all(POOL) for node in pool.nodes}
        return {node["metadata"]["name"] for node in self.bench.get("nodes")} == wanted


def stateful_set(name, pool, *, volume=False):
    """One that the stack knows nothing of, as GitLab's are."""
    labels = {"app": name}
    claim = {
        "accessModes": ["ReadWriteOnce"],
        "storageClassName": "scw-bssd",
        "resources": {"requests": {"storage": "5Gi"}},
    }
    pod = {
        "nodeSelector": {"k8s.scaleway.com/pool-name": pool},
        "tolerations": [{"key": "gitlab", "operator": "Exists"}],
        "containers": [{"name": "main", "image": "registry.example/gitlab:1"}],
    }
    spec = {
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": pod},
        "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": claim}] if volume else [],
    }
    return {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": name}, "spec": spec}


def by_name(objects, value):
    return {each["metadata"]["name"]: value(each) for each in objects}


def bindings(bench):
    """The UID and the volume of each claim."""
    return by_name(bench.get("pvc"), lambda claim: (claim["metadata"]["uid"], claim["spec"].get("volumeName")))
