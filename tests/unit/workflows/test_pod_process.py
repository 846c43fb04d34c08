from types import SimpleNamespace

from tests.support.pod_process import Node


def test_a_containers_end_ends_what_left_its_process_group(tmp_path):
    """As nsys's agent does, which would then spin."""
    node = Node(tmp_path, None, SimpleNamespace(endpoint="127.0.0.1:9"), [])
    script = "setsid --fork sh -c 'echo left; exec sleep 20' | head -n 1"
    result = node.run({"name": "step", "container": {"image": "ubuntu", "command": ["sh", "-c", script]}})
    assert (result.exit_code, result.log) == (0, "left\n")
    assert not node.processes.running()
