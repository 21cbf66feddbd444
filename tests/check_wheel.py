"""Build the wheel, install it in a new environment of this Python, and use it from a folder outside the checkout."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import venv
import zipfile
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parent.parent
PIP = ("-m", "pip", "--quiet", "--disable-pip-version-check")


def run(*command, folder, words=None):
    print("+", *command, flush=True)
    return subprocess.run(command, cwd=folder, input=words, check=True, stdout=subprocess.PIPE).stdout


def build_wheel(folder):
    run(sys.executable, *PIP, "wheel", "--no-deps", ROOT, folder=folder)
    (wheel,) = folder.glob("iku-*.whl")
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
    return wheel


def check_commands(programs, folder):
    def iku(line):
        return json.loads(run(programs / "iku", *line.split(), "--json", folder=folder))

    assert b"study" in run(programs / "iku", "--help", folder=folder)
    assert iku("games allgames")["games"] > 500
    assert iku("games allgames --size 19 --games 1 -o one.sgf")["written"] == {"one.sgf": 1}
    assert iku("study hash nxn 1 100003 model.h5 allgames --games 50")["error"] < 0.3
    assert iku("predict one.sgf --move 30")["moves"][0]["probability"] > 0
    assert re.fullmatch(rb"= [A-T]\d+\s*", run(programs / "iku", "gtp", folder=folder, words=b"genmove b\n"))
    assert iku("stats --player pro one.sgf -o one.dat")["positions"] > 50
    iku("stats -analyze one.dat -output report")
    assert "one.dat" in (folder / "report.html").read_text("utf-8")
    run(programs / "iku", "show", "one.sgf", "--move", "30", "--style", "heat", "-o", "heat.png", folder=folder)
    assert (folder / "heat.png").read_bytes().startswith(b"\x89PNG")
    run(programs / "python", "-c", "from iku import *", folder=folder)


def check_server(programs, folder):
    command = programs / "iku", "serve", "--port", "0", "--no-browser"
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            with closing(HTTPConnection(urlsplit(server.stdout.readline().strip()).netloc, timeout=120)) as connection:
                connection.request("GET", "/")
                assert b"<title>" in connection.getresponse().read()
        finally:
            server.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--git", action="store_true", help="install the last commit by its git URL instead")
    arguments = parser.parse_args()
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = f"git+{ROOT.as_uri()}" if arguments.git else build_wheel(folder)
        venv.create(folder / "environment", with_pip=True, symlinks=os.name != "nt")
        programs = folder / "environment" / ("Scripts" if os.name == "nt" else "bin")
        run(programs / "python", *PIP, "install", "--no-compile", source, folder=folder)
        check_commands(programs, folder)
        check_server(programs, folder)
    print(f"iku installs and works on Python {sys.version.split()[0]}.")


if __name__ == "__main__":
    main()
