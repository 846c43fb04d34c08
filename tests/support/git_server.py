"""A git repository, served over real SSH on loopback to one deploy key."""

import asyncio
import os
import shlex
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import asyncssh

_GIT_ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


@dataclass
class GitServer:
    folder: Path
    url: str
    deploy_key: str
    known_host: str

    def git(self, *arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
        return subprocess.check_output(command, cwd=self.folder, env=_GIT_ENV, text=True).strip()

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=Change")
        return self.git("rev-parse", "HEAD")


def known_host_line(port, key=None):
    key = key or asyncssh.generate_private_key("ssh-ed25519")
    return f"[127.0.0.1]:{port} {key.export_public_key().decode().strip()}"


@contextmanager
def serving_git(folder):
    host_key, deploy_key = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(2))

    async def upload_pack(session):
        assert shlex.split(session.command)[0] == "git-upload-pack"
        git = await asyncio.create_subprocess_exec(
            *["git", "-c", "uploadpack.allowFilter=true", "upload-pack", folder],
            env={**_GIT_ENV, "GIT_PROTOCOL": session.env.get("GIT_PROTOCOL", "")},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        await session.redirect(stdin=git.stdin)
        while data := await git.stdout.read(2**16):
            session.stdout.write(data)
        session.exit(await git.wait())
        await session.wait_closed()

    async def listen():
        return await asyncssh.listen(
            "127.0.0.1",
            0,
            server_host_keys=[host_key],
            authorized_client_keys=asyncssh.import_authorized_keys(deploy_key.export_public_key().decode()),
            process_factory=upload_pack,
            encoding=None,
        )

    loop = asyncio.new_event_loop()
    listener = loop.run_until_complete(listen())
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    port = listener.get_port()
    url, private = f"ssh://git@127.0.0.1:{port}/foxhunt.git", deploy_key.export_private_key().decode()
    server = GitServer(folder, url, private, known_host_line(port, host_key))
    server.git("init", "--quiet", "--initial-branch=main")
    try:
        yield server
    finally:
        loop.call_soon_threadsafe(listener.close)
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
