"""Run nnsim from a checkout, in a virtual environment that is made on first use.

python3 run.py [FILE or command...]     as `nnsim`
python3 run.py test [pytest arguments]  the tests
"""

# An old Python must get as far as the message that it is too old.
from __future__ import annotations

import hashlib
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
RECEIPT = VENV / "nnsim-installed"
OLDEST = (3, 11)


def check_python() -> None:
    if sys.version_info < OLDEST:
        wanted, found = (".".join(map(str, v[:2])) for v in (OLDEST, sys.version_info))
        sys.exit(f"nnsim needs Python {wanted} or newer, and this is Python {found}.")


def make_environment() -> None:
    if not (find_spec("venv") and find_spec("ensurepip")):
        sys.exit(
            "This Python cannot make virtual environments. On Debian or Ubuntu, run:\n"
            "    sudo apt install python3-venv"
        )
    run_step([sys.executable, "-m", "venv", "--clear", str(VENV)], f"Making {VENV}")


def run_step(command: list[str], doing: str) -> None:
    print(f"{doing}...", file=sys.stderr, flush=True)
    # Standard output is kept for nnsim's own results, which may be piped onward.
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit(f"{doing} failed: see the messages above. Run the same command to try again.")


def fingerprint() -> str:
    """Of all that an install depends on. An editable one points at this very folder."""
    files = [(ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")]
    return hashlib.sha256(b"\0".join([os.fsencode(ROOT), *files])).hexdigest()


def install(dev: bool) -> None:
    """The receipt is there only after a whole install, so one that was cut short is done anew."""
    receipt = RECEIPT.read_text().split() if RECEIPT.exists() and PYTHON.exists() else []
    current = fingerprint() in receipt
    if current and (not dev or "dev" in receipt):
        return
    if current:
        RECEIPT.unlink()
    else:  # from nothing, as an environment that was moved or half made cannot be trusted
        make_environment()
    dev = dev or "dev" in receipt
    pip = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check"]
    wanted = ["--constraint", "constraints.txt", "--editable", ".[dev]" if dev else "."]
    run_step([*pip, *wanted], "Installing nnsim's libraries")
    RECEIPT.write_text(fingerprint() + (" dev" if dev else ""))


def hand_over(arguments: list[str]) -> None:
    """Become the environment's Python, so that Ctrl-C and the exit status are its own."""
    command = [str(PYTHON), *arguments]
    if os.name == "nt":  # its exec returns to the prompt at once
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def main(arguments: list[str]) -> None:
    check_python()
    testing = arguments[:1] == ["test"]
    try:
        install(dev=testing)
    except KeyboardInterrupt:
        sys.exit("The install was stopped. Run the same command to start it again.")
    if testing:
        os.chdir(ROOT)
        hand_over(["-m", "pytest", *(arguments[1:] or ["--numprocesses", "auto"])])
    else:
        # -P keeps a file such as numpy.py in the user's folder from being imported.
        hand_over(["-P", "-m", "nnsim", *arguments])


if __name__ == "__main__":
    main(sys.argv[1:])
