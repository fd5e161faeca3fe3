#!/usr/bin/env python3
"""Set up the course in .venv and open it. Needs nothing but Python.

  python run.py [DIR] [OPTIONS]   open your copy of the course (my-course) in JupyterLab
      --no-launch                 only make or update the copy
      --port 8899, --no-browser   these and JupyterLab's other options are passed on
  python run.py doctor            see what works on this computer, and how to fix the rest
  python run.py reset LESSON      restore one lesson, and keep a backup of your version
  python run.py submit            pack your work into one zip, to hand in
  python run.py check             check the lessons; for instructors, like new, grade, quiz and nbgrader
  python run.py test              run the linters, the tests and every lesson
      --quick                     without the lessons and the browser
      --full                      with the slow tests too

Example: python run.py --port 8899
On macOS, and on some Linux systems, the command is python3.
"""

# Python 2.7 must be able to parse this file, to say that it is too old. Hence type comments, no
# f-strings, ASCII only, and imports that it lacks inside the functions that use them.
# ruff: noqa: ANN001, ANN201, B904, RUF005, UP032
# ruff: noqa: PTH103, PTH105, PTH107, PTH112, PTH118, PTH120, PTH123

import difflib
import hashlib
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import time

OLDEST = (3, 11)
NEWEST = (3, 14)
COMMANDS = ("start", "doctor", "reset", "submit", "check", "new", "grade", "quiz", "nbgrader", "test")
COMMANDS += ("coverage", "bin", "objects", "dataset", "draw", "calibrate", "board", "assignment", "site")
COMMANDS += ("colab",)

WINDOWS = os.name == "nt"
ROOT = os.path.dirname(os.path.realpath(__file__))
VENV = os.path.join(ROOT, ".venv")
SCRIPTS = os.path.join(VENV, "Scripts" if WINDOWS else "bin")
PYTHON = os.path.join(SCRIPTS, "python.exe" if WINDOWS else "python")
STAMP = os.path.join(VENV, "labkit-setup.json")
LOCK = os.path.join(VENV, "labkit-setup.lock")
LOG = os.path.join(VENV, "labkit-setup.log")

GET_PYTHON = "Install 64-bit Python {}.{} from python.org, and run this file with it.".format(*NEWEST)

# What a failed step printed, and what to do about it. The first match wins.
CAUSES = (
    (
        r"No module named '?(ensurepip|venv)|ensurepip is (not available|disabled)",
        "This Python lacks its venv module. On Debian and Ubuntu, add it and run this again:\n"
        "  sudo apt install python{}.{}-venv".format(*sys.version_info[:2]),
    ),
    (r"No space left|Errno 28|quota exceeded", "The disk is full. Free about 2 GB and run this again."),
    (
        r"Long Path|WinError 206",
        "This folder's path is too long for Windows. Move it nearer the top, such as to C:\\labkit.",
    ),
    (
        r"WinError (5|32)\b",
        "A file in .venv is in use. Close JupyterLab and other Python programs, and run this again.",
    ),
    (
        r"CERTIFICATE_VERIFY_FAILED",
        "The package index's certificate was refused. On macOS, open Install Certificates.command in "
        "Python's folder in Applications. If your network inspects secure traffic, set "
        "PIP_CERT to its certificate file, or use another network.",
    ),
    (
        r"(?i)Retrying \(Retry|connection.?(error|broken|failed)|proxy.?error|timed out|incomplete.?download",
        "The packages could not be downloaded. Connect to the internet (behind a proxy, set HTTPS_PROXY) "
        "and run this again. Only setting up needs the network.",
    ),
    (
        r"No matching distribution|ResolutionImpossible",
        "A package is not to be had for this computer, or the package index cannot be reached. The course "
        "needs Windows on x64, macOS 13 on Apple silicon, or Linux with glibc 2.28, or newer ones.",
    ),
)


class Stop(Exception):
    """Ends the run with one plain message."""


class NotDownloaded(Stop):
    """pip failed before it began to change the installed packages."""


def unsupported():
    # type: () -> str | None
    """Why the course cannot run on this Python, if it cannot."""
    version = tuple(sys.version_info[:2])
    if not OLDEST <= version <= NEWEST:
        wanted = "The course needs Python {}.{} to {}.{}".format(*(OLDEST + NEWEST))
        hint = " Try `python3 run.py`." if version < (3, 0) else ""
        return "{}, and this is {}.{}.{}\n{}".format(wanted, version[0], version[1], hint, GET_PYTHON)
    if sys.maxsize < 2**32:
        return "The course needs a 64-bit Python, and this one is 32-bit.\n" + GET_PYTHON
    if platform.python_implementation() != "CPython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "The course needs the standard Python, not PyPy or a free-threaded build.\n" + GET_PYTHON
    if sys.platform == "darwin":
        if platform.machine() == "arm64":
            return None
        if under_rosetta():
            return (
                "This Python runs as an Intel program, under Rosetta, and MuJoCo has no packages for that.\n"
                "Install Python for Apple silicon from python.org, and use a terminal without Rosetta."
            )
        return "MuJoCo has no packages for Intel Macs. Use Apple silicon, Linux or Windows."
    if sys.platform == "win32":
        # Not platform.machine(), which says ARM64 for an emulated x64 Python too.
        if sysconfig.get_platform() == "win-amd64":
            return missing_runtime()
        return (
            'MuJoCo has no packages for this Python ({}). Install the x64 build, named "Windows installer '
            '(64-bit)" on python.org, which Windows on Arm also runs.'.format(sysconfig.get_platform())
        )
    if sys.platform != "linux" or platform.machine() not in ("x86_64", "aarch64"):
        return "MuJoCo has no packages for {} on {}. Use Linux, Windows or Apple silicon.".format(
            sys.platform, platform.machine()
        )
    return None


def missing_runtime():
    # type: () -> str | None
    """Said before the download, since neither MuJoCo's wheel nor python.org's Python has these libraries."""
    import ctypes

    for name in ("msvcp140.dll", "msvcp140_atomic_wait.dll"):
        try:
            ctypes.CDLL(name)
        except OSError:
            return (
                "MuJoCo needs Microsoft's Visual C++ runtime, and this computer lacks {}.\n"
                "Install it from https://aka.ms/vs/17/release/vc_redist.x64.exe, and run this again.".format(
                    name
                )
            )
    return None


def under_rosetta():
    # type: () -> bool
    return output_of(["/usr/sbin/sysctl", "-n", "sysctl.proc_translated"]) == "1"


def output_of(command):
    # type: (list[str]) -> str | None
    """What a command prints, or None if it fails."""
    try:
        done = subprocess.run(command, capture_output=True, env=environment(), check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.decode(errors="replace").strip()


def environment():
    # type: () -> dict[str, str]
    """This process's variables, as if .venv were activated."""
    # ROS sets PYTHONPATH, which would put its own numpy in place of the pinned one.
    stray = ("PYTHONPATH", "PYTHONHOME", "PIP_TARGET", "PIP_PREFIX", "PIP_ROOT")
    env = {name: value for name, value in os.environ.items() if name not in stray}
    env.update(VIRTUAL_ENV=VENV, PATH=SCRIPTS + os.pathsep + env.get("PATH", os.defpath), PIP_USER="0")
    return env


def pins():
    # type: () -> str
    """A hash of everything that decides what is installed."""
    import tomllib

    try:
        with open(os.path.join(ROOT, "pyproject.toml"), "rb") as file:
            project = tomllib.load(file)
        with open(os.path.join(ROOT, "constraints.txt"), "rb") as file:
            constraints = file.read()
    except FileNotFoundError as error:
        raise Stop("{} is missing. Download and unpack the whole course.".format(error.filename))
    except tomllib.TOMLDecodeError as error:
        raise Stop("pyproject.toml is damaged: {}. Restore it.".format(error))
    tables = [project.get("project"), project.get("build-system"), project.get("tool", {}).get("hatch")]
    return hashlib.sha256(json.dumps(tables, sort_keys=True).encode() + constraints).hexdigest()


def read_stamp():
    # type: () -> dict[str, object] | None
    """What the last setup recorded: None if there was none, and no `pins` if it did not finish."""
    try:
        with open(STAMP, "rb") as file:
            return dict(json.load(file))
    except FileNotFoundError:
        return None
    except (ValueError, TypeError):
        return {}


def write_stamp(stamp):
    # type: (dict[str, object]) -> None
    with open(STAMP + ".tmp", "w") as file:
        json.dump(dict(stamp, format=1), file)
    for _ in range(30):
        try:
            return os.replace(STAMP + ".tmp", STAMP)
        except PermissionError:  # on Windows, a virus scanner holds a new file for a moment
            time.sleep(0.1)
    return os.replace(STAMP + ".tmp", STAMP)


def intact(stamp):
    # type: (dict[str, object] | None) -> bool
    """Whether .venv was finished, in this very folder, and its Python still finds the packages."""
    if not stamp or "pins" not in stamp or stamp.get("root") != ROOT:
        return False
    probe = "import importlib.util as u; print(all(map(u.find_spec, ['labkit', 'mujoco', 'jupyterlab'])))"
    return output_of([PYTHON, "-I", "-c", probe]) == "True"


def ready(dev):
    # type: (bool) -> bool
    stamp = read_stamp() or {}
    return stamp.get("pins") == pins() and (bool(stamp.get("dev")) or not dev) and intact(stamp)


def set_up(dev):
    # type: (bool) -> None
    """Bring .venv up to date, with the development tools if `dev`."""
    if ready(dev):
        return
    # venv refuses the PATH separator; JupyterLab reads brackets as a pattern, and then finds no widgets.
    for character in (os.pathsep, "["):
        if character in ROOT:
            raise Stop("The course cannot run from a path with {!r} in it. Move {}.".format(character, ROOT))
    os.makedirs(VENV, exist_ok=True)
    with open(LOCK, "a") as lock:
        wait_for(lock.fileno())
        if not ready(dev):
            install(dev, lock.fileno())


def wait_for(lock):
    # type: (int) -> None
    """Take the lock. The system frees it when its holders end, however they end."""
    told = False
    while True:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(lock, msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        except (BlockingIOError, PermissionError):
            if not told:
                say("Waiting for another setup of this folder to end ...")
            told = True
            time.sleep(0.2)
        except OSError:
            return  # Some network drives have no locks.


def install(dev, lock):
    # type: (bool, int) -> None
    stamp = read_stamp()
    wanted = pins()
    dev = dev or bool(stamp and stamp.get("dev"))
    with os.scandir(VENV) as entries:
        users_own = stamp is None and any(not entry.name.startswith("labkit-setup") for entry in entries)
    if users_own:
        fits = "import sys; print({} <= sys.version_info[:2] <= {})".format(OLDEST, NEWEST)
        if output_of([PYTHON, "-I", "-c", fits]) != "True":
            raise Stop("{} holds no Python that the course can use. Rename or delete it.".format(VENV))
    # pip takes a half-written package for an installed one, so an unfinished .venv is never built upon.
    keep = users_own or intact(stamp)

    say("{} {} ...".format("Updating the packages in" if keep else "Setting up", VENV))
    extra = ".[dev]" if dev else "."
    pip = [PYTHON, "-I", "-m", "pip", "install", "--disable-pip-version-check", "--no-input"]
    # Relative paths, because pip reads some characters in a path as syntax.
    pip += ["--only-binary=:all:", "--retries=2", "--constraint=constraints.txt", "--editable", extra]
    write_stamp({"dev": dev})
    if not keep:
        make_empty_venv(lock)
    if output_of([PYTHON, "-I", "-c", "import pip"]) is None:
        step([PYTHON, "-I", "-m", "ensurepip", "--default-pip"], lock)
    say("Installing packages. The first time, this downloads about 300 MB and takes a few minutes.")
    try:
        step(pip, lock)
    except NotDownloaded:
        # pip has changed nothing yet, so what worked before still does.
        if users_own:
            os.remove(STAMP)
        elif keep and stamp:
            write_stamp(stamp)
        raise
    make_project_path_ascii()
    if sys.platform == "darwin":
        link_the_package()
    write_stamp({"dev": dev, "root": ROOT, "pins": wanted})


def make_empty_venv(lock):
    # type: (int) -> None
    if os.path.realpath(sys.prefix) == os.path.realpath(VENV):
        # This is .venv's own Python, which Windows would not let us delete.
        shutil.rmtree(sysconfig.get_path("purelib"))
        os.makedirs(sysconfig.get_path("purelib"))
        return
    for entry in list(os.scandir(VENV)):
        if entry.is_dir(follow_symlinks=False):
            shutil.rmtree(entry.path)
        elif entry.path not in (STAMP, LOCK):
            os.remove(entry.path)
    step([sys.executable, "-I", "-m", "venv", "--without-pip", VENV], lock)


def make_project_path_ascii():
    # type: () -> None
    """Name this folder by a relative path in the editable install's .pth file."""
    # Older Pythons read that file in the locale's encoding, so on Windows an accent would break it.
    from pathlib import Path

    if not ROOT.isascii():
        for pth in Path(VENV).glob("[Ll]ib/**/site-packages/*mujoco_labkit*.pth"):
            pth.write_text(os.path.relpath(ROOT, pth.parent) + "\n")


def link_the_package():
    # type: () -> None
    """Let Python find labkit without the .pth file. iCloud marks that as hidden, and Python then skips it."""
    from pathlib import Path

    for packages in Path(VENV).glob("lib/python*/site-packages"):
        if not os.path.lexists(packages / "labkit"):
            (packages / "labkit").symlink_to(os.path.relpath(os.path.join(ROOT, "labkit"), packages))


def step(command, lock):
    # type: (list[str], int) -> None
    """Run one step of the setup, showing its progress, and explain it if it fails."""
    # The child holds the lock too, so that a pip which outlives this process is waited for.
    child = subprocess.Popen(
        command,
        cwd=ROOT,
        env=environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        pass_fds=() if WINDOWS else (lock,),
    )
    lines = []
    with child, open(LOG, "wb", buffering=0) as log:
        for raw in child.stdout or ():
            log.write(raw)
            line = raw.decode(errors="replace").rstrip()
            lines.append(line)
            if line.startswith("Collecting "):
                say("  fetching " + re.split(r"[^\w.-]", line.split()[1])[0])
            elif line.startswith("Installing collected") and "ensurepip" not in command:
                say("  unpacking (the slowest part)")
    if child.returncode:
        output = "\n".join(lines)
        early = child.returncode == 1 and "\nInstalling collected" not in output
        raise (NotDownloaded if early else Stop)("{}\nDetails are in {}".format(explain(output), LOG))


def explain(output):
    # type: (str) -> str
    for pattern, advice in CAUSES:
        if re.search(pattern, output):
            return advice
    last = "\n".join(output.strip().splitlines()[-8:])
    return "{}\n\nSetting up failed. Run this again to retry.".format(last).lstrip()


def run_tests(options):
    # type: (list[str]) -> int
    # Checked here, since setting up can take minutes.
    if options not in ([], ["--quick"], ["--full"]):
        raise Stop("Use `python run.py test`, by itself or with `--quick` or `--full`.")
    set_up(dev=True)
    return run_python([os.path.join(ROOT, "tests", "runner.py")] + options, environment())


def run_labkit(arguments):
    # type: (list[str]) -> int
    set_up(dev=arguments[0] == "site")  # its tools are among the development tools
    env = environment()
    env.setdefault("LABKIT_DIR", os.path.join(ROOT, "my-course"))
    return run_python(["-m", "labkit"] + arguments, env)


def run_python(arguments, env):
    # type: (list[str], dict[str, str]) -> int
    """Hand over to the Python in .venv."""
    # -P: a student's random.py in the working directory must not stand in for Python's.
    command = [PYTHON, "-P"] + arguments
    if not WINDOWS:
        os.execve(PYTHON, command, env)
    # Windows has no real exec. Ctrl-C reaches the child by itself, which needs time to stop its kernels.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command, env=env)


def with_command(arguments):
    # type: (list[str]) -> list[str]
    """The arguments, with `start` in front unless they begin with a command."""
    first = arguments[0] if arguments else ""
    if first in COMMANDS:
        return arguments
    near = difflib.get_close_matches(first.lower(), COMMANDS, n=1, cutoff=0.8)
    if near and not os.path.isdir(first):
        raise Stop(
            "There is no command {0!r}. Did you mean `python run.py {1}`? "
            "For a folder of that name, use `python run.py start {0}`.".format(first, near[0])
        )
    return ["start"] + arguments


def say(message):
    # type: (str) -> None
    sys.stdout.write(message + "\n")
    sys.stdout.flush()


def main(arguments):
    # type: (list[str]) -> int | str
    """The exit status, or the message to fail with."""
    problem = unsupported()
    if problem:
        return problem
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if {"-h", "--help"} & set(arguments) and (arguments[0] == "test" or arguments[0] not in COMMANDS):
            say(__doc__.rstrip())
            return 0
        arguments = with_command(arguments)
        return run_tests(arguments[1:]) if arguments[0] == "test" else run_labkit(arguments)
    except Stop as stop:
        return str(stop)
    except OSError as error:
        return "Cannot use {}: {}.\nClose JupyterLab, and keep the course in a folder of your own.".format(
            error.filename or VENV, error.strerror or error
        )
    except KeyboardInterrupt:
        say("\nStopped. It is safe to run this again.")
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
