"""Each file in deploy/ passes its own tool, and agrees with the server and the other files."""

import re
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest
import typer
import yaml

from cardhall.cli.commands import serve
from tests.support.toolchains import ROOT, need, run

DEPLOY = ROOT / "deploy"
TOOLS = Path(sys.executable).parent


def text_of(name):
    return (DEPLOY / name).read_text()


def test_the_dockerfile():
    run(TOOLS / "hadolint", DEPLOY / "Dockerfile")
    lines = [line.split() for line in text_of("Dockerfile").splitlines() if line]
    copied = {
        it for word, *rest in lines if word == "COPY" and "=" not in rest[0] for it in rest[:-1]
    }
    assert copied == set(re.findall(r"^!(.*)", text_of("Dockerfile.dockerignore"), re.M))
    assert [it for it in copied if not (ROOT / it).exists()] == []
    assert int([line for line in lines if line[0] == "USER"][-1][1]) > 0


def test_the_compose_file_needs_a_password_and_fits_the_proxy(tmp_path):
    (tmp_path / "empty.env").touch()
    command = [need("docker-compose", "install Docker Compose"), "--file", DEPLOY / "compose.yaml"]
    command += ["--env-file", tmp_path / "empty.env", "config"]
    unset = subprocess.run(command, capture_output=True, text=True, env={"POSTGRES_PASSWORD": ""})
    assert unset.returncode
    assert "set it in deploy/.env" in unset.stderr

    services = yaml.safe_load(run(*command, env={"POSTGRES_PASSWORD": "chosen"}))["services"]
    defaults = dict(re.findall(r"\$\{(\w+_\w+)-(.*?)\}", text_of("haproxy.cfg")))
    exposed = re.search(r"^EXPOSE (.*)", text_of("Dockerfile"), re.M)[1].split()
    servers = [name for name, service in services.items() if "build" in service]
    backends = {address for name, address in defaults.items() if name.startswith("SERVER_")}
    assert backends == {f"{server}:{port}" for server in servers for port in exposed}
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    published = {f":{port['target']}" for port in services["proxy"]["ports"]}
    assert published == {defaults["PROXY_GRPC"], defaults["PROXY_HTTPS"]}


def test_the_kubernetes_manifests(server_process):
    report = run(TOOLS / "kubernetes-validate", "--strict", DEPLOY / "kubernetes.yaml")
    deployment, service, budget = yaml.safe_load_all(text_of("kubernetes.yaml"))
    assert report.count("passed for resource") == 3
    pod = deployment["spec"]["template"]
    assert service["spec"]["selector"] == pod["metadata"]["labels"]
    assert budget["spec"]["selector"]["matchLabels"] == pod["metadata"]["labels"]
    assert pod["spec"]["enableServiceLinks"] is False
    path = pod["spec"]["containers"][0]["livenessProbe"]["httpGet"]["path"]
    with urlopen(f"http://{server_process.http_address}{path}") as answer:
        assert answer.status == 200


def test_the_systemd_unit(tmp_path):
    unit = tmp_path / "cardhall.service"
    unit.write_text(text_of(unit.name).replace("/opt/cardhall/bin", str(TOOLS)))
    command = [need("systemd-analyze", "install systemd"), "verify", unit]
    done = subprocess.run(command, capture_output=True, text=True)
    # A misspelt key is only a warning.
    assert (done.returncode, re.findall(".*cardhall.*", done.stderr)) == (0, [])


def test_the_alerts_fire_when_they_should_and_watch_real_metrics(server_process):
    promtool = need("promtool", "install Prometheus")
    run(promtool, "test", "rules", Path(__file__).with_name("alert_cases.yaml"))
    with server_process.connect() as client:
        client.list_games()
    with urlopen(f"http://{server_process.http_address}/metrics") as answer:
        served = set(re.findall(r"^\w+", answer.read().decode(), re.M))
    watched = set(re.findall(r"\b(?:cardhall|process)_\w+", text_of("alerts.yaml")))
    assert watched - served == set()
    cases = Path(__file__).with_name("alert_cases.yaml").read_text()
    names = re.compile(r"Cardhall[A-Z]\w+")
    assert set(names.findall(cases)) == set(names.findall(text_of("alerts.yaml")))


@pytest.mark.parametrize(
    "name", ["Dockerfile", "compose.yaml", "kubernetes.yaml", "cardhall.service"]
)
def test_every_variable_stands_for_a_flag(name):
    app = typer.Typer()
    app.command()(serve.command)
    flags = {flag for it in typer.main.get_command(app).params for flag in it.opts}
    variables = re.findall(r"CARDHALL_(\w+)", text_of(name))
    assert variables
    assert {f"--{it.lower().replace('_', '-')}" for it in variables} <= flags
