"""Build the wheel, install it in a new environment, and use it from a folder outside the checkout."""

import json
import os
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
PIP = ("-m", "pip", "--quiet", "--disable-pip-version-check")


def run(*command, folder):
    print("+", *command, flush=True)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE).stdout


def check_contents(wheel):
    packages = (ROOT / "patterns/iku", ROOT / "games/iku_games", ROOT / "cli/iku_cli")
    wanted = {
        path.relative_to(package.parent).as_posix()
        for package in packages
        for path in package.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }
    with zipfile.ZipFile(wheel) as archive:
        missing = wanted - set(archive.namelist())
    assert not missing, f"the wheel lacks {sorted(missing)}"


def check_commands(programs, folder):
    def iku(line):
        return json.loads(run(programs / "iku", *line.split(), "--json", folder=folder))

    assert b"study" in run(programs / "iku", "--help", folder=folder)
    assert iku("games allgames")["games"] > 500
    assert iku("games allgames --games 1 -o one.sgf")["written"] == {"one.sgf": 1}
    assert iku("study hash nxn 1 100003 model.h5 allgames --games 50")["error"] < 0.3
    assert iku("predict one.sgf --move 30")["moves"][0]["probability"] > 0
    run(programs / "python", "-c", "from iku import *", folder=folder)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(sys.executable, *PIP, "wheel", "--no-deps", ROOT, folder=folder)
        (wheel,) = folder.glob("iku-*.whl")
        check_contents(wheel)
        venv.create(folder / "environment", with_pip=True)
        programs = folder / "environment" / ("Scripts" if os.name == "nt" else "bin")
        run(programs / "python", *PIP, "install", "--no-compile", wheel, folder=folder)
        check_commands(programs, folder)
    print("The wheel installs and works.")


if __name__ == "__main__":
    main()
