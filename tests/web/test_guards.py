"""Every request here goes to a server that the test has started. Other names appear only as the text of headers."""

import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from mock_engines import mock_command, wait_until, wait_until_dead
from served import PATIENCE_SECONDS, Client, sent, serving

from iku.rules.board import Board
from iku.web.guards import accepts_host
from iku.web.messages import MAX_BYTES
from iku_cli.grammar import parse_line
from iku_cli.main import main


@pytest.fixture(scope="module")
def server():
    with serving() as client:
        yield client


@pytest.mark.parametrize("host", ["localhost", "localhost:9000", "127.0.0.1:1", "[::1]:8361", "LOCALHOST"])
def test_the_machines_own_names_are_answered(server, host):
    assert server.send("GET", "/", Host=host)[0] == 200
    assert server.send("POST", "/api/offer", "{}", Host=host, Origin=f"http://{host}")[0] == 200


@pytest.mark.parametrize("host", ["other.test", "localhost.other.test", "127.0.0.1.test", "a@localhost", "192.0.2.1"])
def test_another_host_name_is_refused(server, host):
    assert server.send("GET", "/", Host=host)[0] == 403
    assert server.send("POST", "/api/offer", "{}", Host=host, Origin=f"http://{host}")[0] == 403


@pytest.mark.parametrize("origin", ["http://other.test", "null", "http://127.0.0.1:1", "http://127.0.0.1", ""])
def test_another_origin_is_refused(server, origin):
    status, _, body = server.send("POST", "/api/offer", "{}", Origin=origin)
    assert (status, body) == (403, b"iku answers only its own page")


def test_a_shared_server_takes_addresses_and_its_own_name_but_no_other():
    assert accepts_host("192.0.2.1:8361", "0.0.0.0") and accepts_host("board.test:8361", "Board.test")
    assert not accepts_host("other.test:8361", "0.0.0.0")


def test_the_page_may_load_only_its_own_files(server):
    policy = server.send("GET", "/")[1]["content-security-policy"]
    assert "default-src 'self'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


@pytest.mark.parametrize("path", ["/server.py", "/../server.py", "/..%2Fserver.py", "/static/main.js"])
def test_only_the_pages_files_are_served(server, path):
    assert server.send("GET", path)[0] == 404


def test_only_listed_requests_are_answered_and_only_by_post(server):
    assert server.send("POST", "/api/close", "{}")[0] == 404
    assert server.send("GET", "/api/offer")[0] == 405


@pytest.mark.parametrize("is_chunked", [False, True])
def test_the_largest_upload_opens_and_one_byte_more_is_refused(server, is_chunked):
    record = b"(;SZ[9];B[ee])".ljust(MAX_BYTES)
    assert len(server.post("open", record)["games"]) == 1
    status, _, body = server.send("POST", "/api/open", iter([record, b" "]) if is_chunked else record + b" ")
    assert status == 413 and b"larger than 4 MB" in body


def test_it_listens_on_loopback_unless_told_otherwise():
    assert parse_line(["serve"])[0].host == "127.0.0.1"


def test_mistakes_of_the_command_line_get_one_line(server, capsys, tmp_path):
    for words, cause in (
        (["--port", str(server.port)], f"port {server.port} is taken"),
        (["--port", "0", "--player", f"model {tmp_path / 'missing.h5'}"], "missing.h5"),
        (["--port", "0", "--player", "curses"], "Another person"),
        (["--port", "0", "--host", " "], "--host needs an address"),
    ):
        assert main(["serve", "--no-browser", *words]) == 2
        (line,) = capsys.readouterr().err.splitlines()
        assert cause in line


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_ends_the_server_and_an_engine_that_hangs(tmp_path):
    pids, log = tmp_path / "pids", tmp_path / "log"
    engine = f'engine "{mock_command("--fail", "hang", "genmove", "--pids", pids, "--log", log)}"'
    command = [sys.executable, "-m", "iku_cli", "serve", "--port", "0", "--no-browser", "--quiet", "--player", engine]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            server = Client(urlsplit(process.stdout.readline().strip()).port)
            assert server.ask("reply", game=sent(Board(5)), player="own", ticket=1) == {"done": False}
            wait_until(lambda: "genmove" in log.read_text(), PATIENCE_SECONDS)
            process.send_signal(signal.SIGINT)
            assert (process.wait(30), process.stderr.read()) == (130, "iku: interrupted\n")
        finally:
            process.kill()
    wait_until_dead(pids.read_text().split())
