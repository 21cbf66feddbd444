import pytest
from mock_engines import gnugo_command, mock_command, wait_until_dead

from iku.errors import IkuError
from iku.gtp.client import EngineCrash, EngineError, EngineRefusal, EngineTimeout, GtpClient, Reply


def test_gnugo_answers():
    with GtpClient(gnugo_command()) as client:
        assert client.identify()[0] == "GNU Go"
        assert client.knows("reg_genmove")
        assert not client.knows("kata-analyze")
        assert client.exchange(["play b D4", "play w D4"]) == [Reply(True, ""), Reply(False, "illegal move")]
        assert len(client.ask("showboard").splitlines()) > 19


def test_a_refusal_leaves_the_engine_running_and_in_step():
    with GtpClient(mock_command()) as client:
        with pytest.raises(EngineRefusal, match="refused 'dance': unknown command"):
            client.ask_all(["dance", "echo lost"])
        assert (client.ask("echo next"), client.starts) == ("next", 1)


def test_chatter_on_both_streams_is_passed_over():
    with GtpClient(mock_command("--chatter")) as client:
        assert client.ask_all(["echo one", "echo two"]) == ["one", "two"]
        assert client.ask("list_commands").startswith("protocol_version\nname\n")


def test_more_commands_than_a_pipe_holds_do_not_deadlock():
    texts = [f"{i:0200}" for i in range(2000)]
    with GtpClient(mock_command(), timeout=20) as client:
        assert client.ask_all([f"echo {text}" for text in texts]) == texts


def test_known_command_serves_where_there_is_no_list():
    with GtpClient(mock_command("--without", "list_commands", "undo")) as client:
        assert [client.knows("undo"), client.knows("genmove")] == [False, True]


def test_a_crash_is_explained_and_the_next_command_starts_and_sets_up_again(tmp_path):
    log = tmp_path / "log"
    with GtpClient(mock_command("--fail", "crash", "genmove", "--log", log), setup=["echo ready"]) as client:
        with pytest.raises(EngineCrash, match="exit status 3 at 'genmove b'; its last words: segmentation fault"):
            client.ask_all(["name", "genmove b", "version"])
        assert not client.running
        assert client.ask("name") == "Mock"
    assert log.read_text().splitlines() == ["echo ready", "name", "genmove b", "echo ready", "name", "quit"]


@pytest.mark.parametrize(("how", "error"), [("hang", EngineTimeout), ("crash", EngineCrash), ("flood", EngineCrash)])
def test_a_failed_engine_is_killed_with_its_children(tmp_path, how, error):
    with GtpClient(mock_command("--fail", how, "genmove", "--helper", "--pids", tmp_path / "pids")) as client:
        client.ask("name")
        with pytest.raises(error):
            client.ask("genmove b", timeout=0.2 if how == "hang" else 30)
        wait_until_dead((tmp_path / "pids").read_text().split())


def test_the_timeout_is_for_each_reply():
    with GtpClient(mock_command("--fail", "slow", "echo")) as client:
        client.ask("name")
        assert client.ask_all(["echo a"] * 5, timeout=1.2) == ["a"] * 5


def test_an_engine_that_will_not_quit_is_killed_and_stays_closed(tmp_path):
    with GtpClient(mock_command("--fail", "hang", "quit", "--pids", tmp_path / "pids")) as client:
        client.ask("name")
    wait_until_dead((tmp_path / "pids").read_text().split())
    with pytest.raises(EngineError, match="closed"):
        client.ask("name")


def test_no_shell_reads_the_command(tmp_path):
    with GtpClient(mock_command("--moves") + " $HOME;*") as client:
        assert client.ask("genmove b") == "$HOME;*"


@pytest.mark.parametrize(
    ("command", "cause"), [("no-such-engine --gtp", "not an executable"), (" ", "empty"), ("'gnugo", "quotation")]
)
def test_a_command_that_cannot_run_is_refused_at_once(command, cause):
    with pytest.raises(EngineError, match=cause):
        GtpClient(command)


def test_a_refused_set_up_command_is_an_error():
    with GtpClient(mock_command(), setup=["level 3"]) as client, pytest.raises(EngineError, match=r"set-up.*level 3"):
        client.ask("name")


@pytest.mark.parametrize("line", ["", " # remark", "name\nquit"])
def test_a_line_that_would_not_get_exactly_one_reply_is_not_sent(line):
    with GtpClient(mock_command()) as client, pytest.raises(IkuError, match="one line"):
        client.ask(line)
