import io
import json
from dataclasses import dataclass

import pytest

from cardhall.cli import main
from cardhall.cli.own_server import own_server


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    def fails(self, code, message):
        """With that exit code and one line that holds the message."""
        assert (self.code, self.out) == (code, ""), self.err
        assert self.err.count("\n") == 1, self.err
        assert message in self.err


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        code = main([str(each) for each in arguments])
        return Run(code, *capsys.readouterr())

    return run


@pytest.fixture
def address(tmp_path, monkeypatch):
    """A server, which commands find through the environment."""
    with own_server(tmp_path / "served.db") as server:
        monkeypatch.setenv("CARDHALL_SERVER", server.address)
        yield server.address
