import json
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from foxcore.errors import InputError
from foxctl.target import RealTarget


class Api(BaseHTTPRequestHandler):
    """Answers with the status that the path names, and the caller's credentials as the message."""

    def do_GET(self):
        self.send_response(int(self.path.strip("/")))
        self.end_headers()
        self.wfile.write(json.dumps({"message": self.headers["Authorization"]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server():
    with HTTPServer(("127.0.0.1", 0), Api) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.fixture
def use(tmp_path, monkeypatch):
    def write(*documents):
        for index, document in enumerate(documents):
            (tmp_path / str(index)).write_text(document if isinstance(document, str) else json.dumps(document))
        monkeypatch.setenv("KUBECONFIG", os.pathsep.join(str(tmp_path / str(index)) for index in range(3)))

    return write


def kubeconfig(server, **user):
    return {
        "current-context": "prod",
        "contexts": [{"name": "prod", "context": {"cluster": "c", "user": "u"}}],
        "clusters": [{"name": "c", "cluster": {"server": server}}],
        "users": [{"name": "u", "user": user or {"token": "first"}}],
    }


def test_it_says_which_cluster_and_the_first_file_wins(use, server, capsys):
    use({"users": kubeconfig(server)["users"]}, kubeconfig(server, token="second"))
    with RealTarget().connect() as connection:
        assert connection.find("/200") == {"message": "Bearer first"}
        assert connection.find("/404") is None
    assert capsys.readouterr().err == f"Cluster: prod ({server})\n"


def test_a_login_plugin_gives_the_token(use, server):
    plugin = {"command": "echo", "args": ['{"status": {"token": "issued"}}']}
    use(kubeconfig(server, exec={"apiVersion": "client.authentication.k8s.io/v1", **plugin}))
    with RealTarget().connect() as connection:
        assert connection.find("/200") == {"message": "Bearer issued"}


def test_a_login_plugin_that_is_not_installed_is_named(use, server):
    use(kubeconfig(server, exec={"apiVersion": "client.authentication.k8s.io/v1", "command": "no-such-plugin"}))
    with pytest.raises(InputError, match="no-such-plugin"), RealTarget().connect() as connection:
        connection.find("/200")


@pytest.mark.parametrize(("status", "complaint"), [(401, "expired"), (403, "does not allow"), (500, "answered 500")])
def test_a_refusal_is_explained(use, server, status, complaint):
    use(kubeconfig(server))
    with pytest.raises(InputError, match=complaint), RealTarget().connect() as connection:
        connection.find(f"/{status}")


def test_an_unreachable_cluster_is_explained(use):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        use(kubeconfig(f"http://127.0.0.1:{not_listening.getsockname()[1]}"))
        with pytest.raises(InputError, match="cannot be reached"), RealTarget().connect() as connection:
            connection.find("/200")


@pytest.mark.parametrize(
    ("document", "complaint"),
    [
        ("", "no current context"),
        ("token: [hunter2", "not valid YAML"),
        ("- a list", "not a kubeconfig"),
        ({"current-context": "gone"}, "'gone' not found"),
        ({**kubeconfig(""), "clusters": []}, "lacks 'c'"),
    ],
)
def test_a_broken_kubeconfig_is_explained_without_quoting_it(use, document, complaint):
    use(document)
    with pytest.raises(InputError, match=complaint) as refusal, RealTarget().connect():
        pass
    assert "hunter2" not in str(refusal.value)
