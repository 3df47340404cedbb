"""The programs in the manual do what it says."""

import gzip
import re

from tests.write_golden import golden_log


def program_in(page, containing=""):
    programs = re.findall(r"```python\n(.*?)```", page.read_text(), re.S)
    (program,) = [it for it in programs if containing in it]
    return program


def test_the_client_example(server_process, pytestconfig, capsys):
    program = program_in(pytestconfig.rootpath / "docs/python-client.md")
    exec(program.replace("127.0.0.1:50051", server_process.address), {})
    assert capsys.readouterr().out == "MATCH_NOT_STARTED\n"


def test_the_export_example(server_process, pytestconfig, capsys, tmp_path, monkeypatch):
    with server_process.connect() as client:
        match = client.create_match("joker-poker", ["random", "random"])
        *_, last = client.watch(match)
    monkeypatch.chdir(tmp_path)
    program = program_in(pytestconfig.rootpath / "docs/analysis.md", "Exporter")
    exec(program.replace("Client()", f"Client({server_process.address!r})"), {})
    assert capsys.readouterr().out == "1 []\n"
    assert len((tmp_path / "moves.csv").read_text().splitlines()) == 1 + last.move_number


def test_the_analysis_example(pytestconfig, capsys, tmp_path, monkeypatch):
    log = golden_log("joker-poker").read_bytes()
    (tmp_path / "matches.jsonl.gz").write_bytes(gzip.compress(log))
    monkeypatch.chdir(tmp_path)
    exec(program_in(pytestconfig.rootpath / "docs/analysis.md", "read_decisions"), {})
    assert len(capsys.readouterr().out.splitlines()) == log.count(b'"moveNumber"')
