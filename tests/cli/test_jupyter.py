"""A real JupyterLab server, for a user whose own Jupyter settings contradict the course's."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from urllib.error import HTTPError
from urllib.parse import parse_qs, urlsplit
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

CONFIG = """
c.ServerApp.ip = c.NotebookApp.ip = c.LabApp.ip = "127.0.0.2"
c.ServerApp.token = c.NotebookApp.token = c.IdentityProvider.token = ""
c.ServerApp.root_dir = c.NotebookApp.notebook_dir = c.ServerApp.preferred_dir = {other!r}
c.ServerApp.default_url = c.LabApp.default_url = "/doc"
"""
START = """
import pathlib, signal, sys
from labkit.cli import main
from labkit.teaching.handout import _student_copy
_student_copy.bundled_course = lambda: pathlib.Path(sys.argv[1])
signal.signal(signal.SIGINT, signal.default_int_handler)  # as on a terminal; a background job inherits "ignore"
main(sys.argv[2:])
"""


def get(url):
    with build_opener(ProxyHandler({})).open(url, timeout=30) as response:
        return response.read().decode()


@contextmanager
def serving(course, *options):
    """Yields the process and the first address that it prints."""
    home = course.parent / "jupyter"
    (home / "kernels/python3").mkdir(parents=True)
    for app in ("server", "lab"):
        (home / f"jupyter_{app}_config.py").write_text(CONFIG.format(other=str(home)), encoding="utf-8")
    other_kernel = {"argv": ["another-python"], "display_name": "Other", "language": "python"}
    (home / "kernels/python3/kernel.json").write_text(json.dumps(other_kernel))
    env = os.environ | dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_PATH"), str(home))
    log = home / "log"
    command = [sys.executable, "-c", START, course, "start", *options, "--no-browser"]
    with log.open("wb") as file:
        process = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
    try:
        deadline = time.monotonic() + 120
        while True:
            printed = log.read_text(errors="replace")
            assert process.poll() is None and time.monotonic() < deadline, printed
            if (address := re.search(r"(http://\S+)\s", printed)) and listening(process):
                break
            time.sleep(0.1)
        yield process, urlsplit(address[1])
    finally:
        process.kill()
        process.wait()


def listening(process):
    parent = psutil.Process(process.pid)
    sockets = parent.net_connections()
    for child in parent.children():
        with suppress(psutil.NoSuchProcess):  # the server runs brief commands as it starts
            sockets += child.net_connections()
    return [tuple(each.laddr) for each in sockets if each.status == psutil.CONN_LISTEN]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def test_it_serves_the_copy_on_loopback_with_a_token_and_this_python(course):
    port = free_port()
    with serving(course, "--port", str(port), "Zoë's work") as (process, address):
        base, query = f"http://127.0.0.1:{port}", address.query
        assert listening(process) == [("127.0.0.1", port)]
        assert address.path == "/lab/tree/notebooks/00_start_here.ipynb"
        assert len(parse_qs(query)["token"][0]) >= 32
        with pytest.raises(HTTPError, match="403"):
            get(f"{base}/api/contents")

        assert "NotImplementedError" in get(f"{base}/api/contents/notebooks/02_depth.ipynb?{query}")
        kernels = json.loads(get(f"{base}/api/kernelspecs?{query}"))["kernelspecs"]
        assert kernels["python3"]["spec"]["argv"][0] == sys.executable
        assert re.search(r'"disabledExtensions": \[[^]]*:announcements"', get(address.geturl()))

        if os.name != "nt":
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 0


@pytest.mark.slow
@pytest.mark.parametrize("token", ["chosen", ""])
def test_a_token_on_the_command_line_is_honoured(course, token):
    options = (f"--port={free_port()}", "--ip", "127.0.0.1", f"--IdentityProvider.token={token}")
    with serving(course, *options) as (_, address):
        assert "notebooks" in get(f"http://{address.netloc}/api/contents?token={token}")


@pytest.mark.slow
def test_a_server_that_cannot_start_gets_a_message(course):
    (course.parent / "a file").touch()
    env = os.environ | {"JUPYTER_RUNTIME_DIR": str(course.parent / "a file" / "runtime")}
    command = [sys.executable, "-c", START, course, "start", "--no-browser", f"--port={free_port()}"]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("JupyterLab could not start")
