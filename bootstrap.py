"""Set up .venv beside this file, then run the replication or the tests. Needs only Python 3.11+.

python bootstrap.py run [OPTIONS]    python -m replication.run_all [OPTIONS]
python bootstrap.py test [OPTIONS]   ruff, mypy, and pytest [OPTIONS]
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def module(*arguments: str, folder: Path = ROOT) -> None:
    """Run a module in the environment, and stop if it fails."""
    with subprocess.Popen([PYTHON, "-m", *arguments], cwd=folder) as child:
        # Ctrl-C reaches the child too, which is left to clean up and end.
        usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
        status = child.wait()
        signal.signal(signal.SIGINT, usual)
    if status:
        sys.exit(status)


def install(target: str) -> None:
    """Do nothing if the same was installed here before, so that reruns work offline."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = (
        VENV / f"installed-{hashlib.sha256(wanted + os.fsencode(ROOT / target)).hexdigest()[:16]}"
    )
    if stamp.exists():
        return
    print(f"Installing into {VENV}", file=sys.stderr)
    if not PYTHON.with_name("pip.exe" if os.name == "nt" else "pip").exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    module("pip", "install", "--quiet", "--constraint", "constraints.txt", "--editable", target)
    stamp.touch()


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file runs before pip can check
        sys.exit("error: Python 3.11 or later is needed")
    task, options = sys.argv[1:2], sys.argv[2:]
    if task == ["run"]:
        install(".")
        module("replication.run_all", *options, folder=Path.cwd())
    elif task == ["test"]:
        install(".[test]")
        module("ruff", "check")
        module("ruff", "format", "--check")
        module("mypy")
        module("pytest", *options)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main()
