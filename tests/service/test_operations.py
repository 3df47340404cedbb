"""Health, reflection, metrics, logs, stopping, a full disk and backups."""

import io
import json
import resource
import sys
import urllib.request

import grpc
import pytest
from google.protobuf import descriptor_pool, message_factory
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from cardhall import v1
from cardhall.client import Player
from cardhall.match.log import verify
from cardhall.service import StartupError
from cardhall.service.logger import make_logger
from cardhall.service.store.sqlite import schema
from cardhall.service.store.sqlite.files import back_up
from tests.support.play import SHORT, finished_match, new_match, refused
from tests.support.servers import NO_RETRY, ServerProcess, cardhall

SERVING, NOT_SERVING = (
    health_pb2.HealthCheckResponse.SERVING,
    health_pb2.HealthCheckResponse.NOT_SERVING,
)


def two_players(client):
    game = "five-crowns-junior"
    return client.create_match(game, [Player(), Player()], options=SHORT[game])


def test_reflection_alone_is_enough_to_make_a_call(server_process):
    with grpc.insecure_channel(server_process.address) as channel:
        reflected = ProtoReflectionDescriptorDatabase(channel)
        pool = descriptor_pool.DescriptorPool(reflected)
        services = {name: pool.FindServiceByName(name) for name in reflected.get_services()}
        assert {"cardhall.v1.MatchService", "grpc.health.v1.Health"} <= set(services)
        method = services["cardhall.v1.MatchService"].methods_by_name["CreateMatch"]
        request, response = map(
            message_factory.GetMessageClass, (method.input_type, method.output_type)
        )
        call = channel.unary_unary(
            "/cardhall.v1.MatchService/CreateMatch", request.SerializeToString, response.FromString
        )
        assert len(call(request(game_id="junipoak")).match.match_id) == 16


async def test_every_rpc_of_a_served_service_has_a_handler(site):
    async with grpc.aio.insecure_channel(site.address) as channel:
        for service in ("GameService", "MatchService", "LogService", "AdminService"):
            for method in (
                descriptor_pool.Default().FindServiceByName(f"cardhall.v1.{service}").methods
            ):
                call = channel.unary_unary(f"/cardhall.v1.{service}/{method.name}")(b"\xff")
                assert await call.code() is grpc.StatusCode.INVALID_ARGUMENT, method.name


async def test_a_refused_call_is_sent_no_message(site):
    """After one, gRPC's own retry policies would count the call as answered."""
    async with grpc.aio.insecure_channel(site.address) as channel:
        call = channel.unary_stream("/cardhall.v1.MatchService/GetMatch")(b"")
        with pytest.raises(grpc.aio.AioRpcError, match="match_id is required"):
            await call.read()


def test_metrics_count_what_happened(server_process):
    with server_process.connect() as client:
        client.play_many(lambda update: 0, two_players(client).seats)
        with refused("NOT_FOUND", "UNKNOWN_MATCH"):
            client.get_match("a" * 16)
    with urllib.request.urlopen(f"http://{server_process.http_address}/metrics") as page:
        lines = page.read().decode().splitlines()
    assert {
        "cardhall_moves_total 40.0",
        "cardhall_matches_created_total 1.0",
        'cardhall_matches_ended_total{status="finished"} 1.0',
        'cardhall_calls_total{code="NOT_FOUND",method="GetMatch"} 1.0',
        "cardhall_store_healthy 1.0",
    } <= set(lines)


async def test_log_lines_carry_the_match_id(site):
    match = await finished_match(site.client)
    with refused("UNAUTHENTICATED", "NO_CREDENTIALS"):
        await site.client.call(
            site.client.matches.Resign, v1.ResignRequest(match_id=match.match_id)
        )
    said = [(line["event"], line["match_id"]) for line in site.log_lines()]
    assert said == [
        (event, match.match_id) for event in ("match created", "match ended", "call refused")
    ]


def test_logs_are_json_in_a_file_and_plain_text_on_a_terminal():
    file, terminal = io.StringIO(), io.StringIO()
    terminal.isatty = lambda: True
    for stream in (file, terminal):
        make_logger(stream=stream).info("happened", match_id="\x1b]0;title\x07\n")
    assert json.loads(file.getvalue())["match_id"] == "\x1b]0;title\x07\n"
    assert r"'\x1b]0;title\x07\n'" in terminal.getvalue()
    assert not terminal.getvalue().startswith("{")


async def test_a_fault_is_logged_but_its_text_never_reaches_the_client(site, monkeypatch):
    match = await new_match(site.client)

    def broken(position):
        raise KeyError("the seed is 1234")

    monkeypatch.setattr("cardhall.service.api.matches.finding.summary_of", broken)
    with refused("INTERNAL", "SERVER_FAULT") as caught:
        await site.client.get_match(match)
    assert "1234" not in repr(caught.value)
    assert "the seed is 1234" in site.log_lines()[-1]["exception"]
    site.log.seek(0)
    site.log.truncate()


def test_sigterm_ends_streams_resumably_and_the_match_carries_on(server_process):
    with server_process.connect(retry=NO_RETRY) as impatient, server_process.connect() as client:
        match = two_players(client)
        watchers = [each.watch(match.seats[1]) for each in (impatient, client)]
        asked, _ = map(next, watchers)
        assert server_process.stop() == 0
        with refused("UNAVAILABLE", "SHUTTING_DOWN"):
            next(watchers[0])
        server_process.start()
        client.submit(match.seats[1], asked, 0)
        resumed = next(update for update in watchers[1] if update.events)
        assert resumed.events[0].sequence == asked.sequence + 1


@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process's files")
def test_a_full_disk_asks_for_a_retry_and_the_server_recovers_by_itself(server_process):
    def limit_file_size(size):
        resource.prlimit(
            server_process.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY)
        )

    with (
        server_process.connect(retry=NO_RETRY) as client,
        grpc.insecure_channel(server_process.address) as channel,
    ):
        health = health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest())
        match = two_players(client)
        asked = next(client.watch(match.seats[1]))
        assert next(health).status == SERVING

        limit_file_size(1)
        for call in (lambda: client.submit(match.seats[1], asked, 0), lambda: two_players(client)):
            with refused("UNAVAILABLE", "STORE_UNAVAILABLE", "try again"):
                call()
        assert next(health).status == NOT_SERVING
        assert next(client.watch(match.seats[1])) == asked

        limit_file_size(resource.RLIM_INFINITY)
        assert next(health).status == SERVING
        client.play_many(lambda update: 0, match.seats)
        assert verify(client.get_log(match)).move_number == 40
        assert len(list(client.list_matches())) == 1


def test_a_backup_taken_in_mid_match_can_be_served(server_process, tmp_path):
    copy = tmp_path / "copy.db"
    with server_process.connect() as client:
        match = two_players(client)
        client.submit(match.seats[1], next(client.watch(match.seats[1])), 1)
        assert cardhall("backup", "--db", server_process.db, copy).returncode == 0
        client.play_many(lambda update: 0, match.seats)
    again = cardhall("backup", "--db", server_process.db, copy)
    assert (again.returncode, "never overwrites" in again.stderr) == (1, True)
    assert copy.stat().st_mode & 0o077 == 0
    with ServerProcess(copy) as restored, restored.connect() as client:
        assert client.get_match(match).move_number == 1
        client.play_many(lambda update: 0, match.seats)
        assert verify(client.get_log(match)).move_number == 40


def test_a_backup_is_not_restored_beside_an_older_files_write_ahead_log(tmp_path):
    schema.connect(tmp_path / "backup.db").close()
    (tmp_path / "served.db-wal").touch()
    with pytest.raises(StartupError, match="-wal is left from"):
        back_up(tmp_path / "backup.db", tmp_path / "served.db")
    assert not (tmp_path / "served.db").exists()
