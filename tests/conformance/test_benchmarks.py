import gzip
import json

import jsonschema
import pytest
import yaml

from components.workflows.nccl.scripts.nccl_log import read_sweep
from tests.support.stacks import find, prod_platform
from tests.support.steps import substitute

KUEUE = {"benchmarks.nccl.kueue.enabled": True}


def validate(shared, body):
    file = f"{body['kind'].lower()}_{body['apiVersion'].partition('/')[2]}.json.gz"
    schema = json.loads(gzip.decompress((shared / "data" / "crds" / file).read_bytes()))
    jsonschema.Draft7Validator(schema).validate(body)


@pytest.mark.parametrize(
    ("file", "gpus", "hosts", "rows", "peak", "average"),
    [
        ("all_reduce_l40s_2nodes_1gpu.log", 2, 2, 31, 8.1, 3.99),
        ("all_reduce_l40s_2nodes_2gpu.log", 4, 2, 31, 9.6, 4.74),
        ("all_reduce_socket_tagged_v2.18.log", 2, 1, 8, 2.3, 1.58),
    ],
)
def test_real_logs_give_their_published_figures(shared, file, gpus, hosts, rows, peak, average):
    sweep = read_sweep((shared / "data" / "nccl" / file).read_text())
    assert (sweep.complete, sweep.wrong_values, sweep.unreadable_rows) == (True, 0, [])
    assert (len(sweep.devices), len({device.host for device in sweep.devices}), len(sweep.rows)) == (gpus, hosts, rows)
    assert (round(sweep.peak_bus_bandwidth, 1), round(sweep.average_bus_bandwidth, 2)) == (peak, average)
    largest = sweep.rows[-1].out_of_place
    assert largest.bus_bandwidth == pytest.approx(largest.algorithm_bandwidth * 2 * (gpus - 1) / gpus, abs=0.02)


@pytest.mark.parametrize("changes", [{}, KUEUE], ids=["alone", "with Kueue"])
def test_the_mpi_job_passes_its_schema(shared, changes):
    spec = find(prod_platform(changes), "WorkflowTemplate", "nccl-test")["spec"]
    scope = {f"workflow.parameters.{one['name']}": one["value"] for one in spec["arguments"]["parameters"]}
    [manifest] = [one["resource"]["manifest"] for one in spec["templates"] if "resource" in one]
    job = yaml.safe_load(substitute(manifest, scope | {"workflow.uid": "0" * 36}))
    validate(shared, job)

    job["spec"]["runPolicy"]["cleanPodsPolicy"] = "All"
    with pytest.raises(jsonschema.ValidationError):
        validate(shared, job)


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("ResourceFlavor", "foxhunt-gpus-ci-training-l40s"),
        ("ClusterQueue", "foxhunt-gpus"),
        ("LocalQueue", "foxhunt-gpus"),
        ("CronWorkflow", "nccl-test-scheduled"),
        ("WorkflowTemplate", "nccl-test"),
        ("WorkflowTemplate", "gds-benchmark"),
    ],
)
def test_the_queues_and_the_templates_pass_their_schemas(shared, kind, name):
    validate(shared, find(prod_platform(KUEUE), kind, name))
