"""The programs in the manual do what it says."""

import gzip
import re

from tests.write_golden import golden_log


def program_in(page):
    (program,) = re.findall(r"```python\n(.*?)```", page.read_text(), re.S)
    return program


def test_the_client_example(server_process, pytestconfig, capsys):
    program = program_in(pytestconfig.rootpath / "docs/python-client.md")
    exec(program.replace("127.0.0.1:50051", server_process.address), {})
    assert capsys.readouterr().out == "MATCH_NOT_STARTED\n"


def test_the_analysis_example(pytestconfig, capsys, tmp_path, monkeypatch):
    log = golden_log("joker-poker").read_bytes()
    (tmp_path / "matches.jsonl.gz").write_bytes(gzip.compress(log))
    monkeypatch.chdir(tmp_path)
    exec(program_in(pytestconfig.rootpath / "docs/log-format.md"), {})
    assert len(capsys.readouterr().out.splitlines()) == log.count(b'"moveNumber"')
