import json

from iku.experiments import bench
from iku_cli.main import main

SIGNATURE = 1031075667
"""A commit that changes it says so, and gives the new one."""


def test_the_signature_of_seeded_work():
    assert bench.signature() == SIGNATURE


def test_the_command_gives_every_speed(capsys, monkeypatch):
    monkeypatch.setattr(bench, "SAMPLERS", [(*workload[:-1], 20) for workload in bench.SAMPLERS])
    assert main(["bench", "--seconds", "0.001", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["signature"] == SIGNATURE
    assert len(result["speeds"]) == bench.WORKLOADS
    assert {speed["work"] for speed in result["speeds"]} == {"study", "prediction", "playouts", "search"}
    assert all(speed["per_second"] > 0 for speed in result["speeds"])
