import shutil
import subprocess
import sys

import pytest

from tests.support.toolchains import ROOT, need, typescript_client


@pytest.mark.slow  # `--quick` replaces the search that this tests.
def test_a_missing_toolchain_is_a_skip_but_in_ci_a_failure(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CI", raising=False)
    with pytest.raises(pytest.skip.Exception, match="install Go"):
        need("go")
    monkeypatch.setenv("CI", "true")
    with pytest.raises(pytest.fail.Exception, match="install Node"):
        need("node")


@pytest.mark.parametrize(
    ("language", "tool", "stale"),
    [("typescript", "node", "place_pb.ts"), ("go", "go", "place.pb.go")],
)
def test_a_changed_proto_is_noticed(language, tool, stale, tmp_path):
    need(tool)
    if language == "typescript":
        typescript_client()
    for name in ("proto", "scripts"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "buf.yaml", tmp_path)
    (tmp_path / "clients").symlink_to(ROOT / "clients")
    with (tmp_path / "proto/cardhall/v1/place.proto").open("a") as proto:
        proto.write("message Novelty {}\n")
    command = [sys.executable, tmp_path / "scripts/generate.py", language, "--check"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert stale in done.stderr
