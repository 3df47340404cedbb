"""The blocking client against a fake channel that breaks exactly where each test says."""

import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import grpc_testing
import pytest
from google.rpc import error_details_pb2, status_pb2

from cardhall import v1
from cardhall.client import CardhallError, Client, Retry
from cardhall.client._retry import Attempts
from cardhall.v1 import log_service_pb2, match_service_pb2

MATCHES = match_service_pb2.DESCRIPTOR.services_by_name["MatchService"]
LOGS = log_service_pb2.DESCRIPTOR.services_by_name["LogService"]
METHODS = {**MATCHES.methods_by_name, **LOGS.methods_by_name}
OK, UNAVAILABLE = grpc.StatusCode.OK, grpc.StatusCode.UNAVAILABLE
SEAT = v1.SeatAccess(match_id="m", seat=0, token="seat.token")


class Rig:
    """The client runs in a thread, and the test plays the server."""

    def __init__(self, pool, retry):
        self.channel = grpc_testing.channel([MATCHES, LOGS], grpc_testing.strict_real_time())
        self.client = Client("fake", api_key="key.secret", retry=retry, channel=self.channel)
        self.start = pool.submit
        self.answers = threading.Semaphore(0)

    def unary(self, method, code, response=None, reason=""):
        metadata, request, rpc = self.channel.take_unary_unary(METHODS[method])
        status = status_pb2.Status()
        status.details.add().Pack(error_details_pb2.ErrorInfo(reason=reason, metadata={"k": "v"}))
        trailers = (("grpc-status-details-bin", status.SerializeToString()),) if reason else ()
        rpc.terminate(response, trailers, code, "why")
        return request, dict(metadata)["authorization"]

    def stream(self, method, responses, code):
        _, request, rpc = self.channel.take_unary_stream(METHODS[method])
        sent = type(request).FromString(request.SerializeToString())
        for response in responses:
            rpc.send_response(response)
            self.answers.acquire()  # The fake channel drops what is unread when a call fails.
        rpc.terminate((), code, "why")
        return sent


@pytest.fixture
def rig(request, monkeypatch):
    pool, answered = ThreadPoolExecutor(1), Attempts.answered
    rig = Rig(pool, getattr(request, "param", Retry(first_delay=0, first_contact=120)))
    monkeypatch.setattr(Attempts, "answered", lambda self: (answered(self), rig.answers.release()))
    yield rig
    pool.shutdown(wait=False)


def update(sequence, first=None, **fields):
    events = [v1.Event(sequence=n) for n in range(first or sequence, sequence + 1)]
    return v1.Update(match_id="m", seat=0, sequence=sequence, events=events, **fields)


def turn(sequence, move_number):
    return update(sequence, move_number=move_number, legal_moves=[{"index": 0}, {"index": 1}])


def test_a_creation_is_retried_under_one_request_id(rig):
    created = rig.start(rig.client.create_match, "junipoak", 2)
    codes = [UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED, grpc.StatusCode.INTERNAL]
    tries = [rig.unary("CreateMatch", code) for code in codes]
    tries.append(rig.unary("CreateMatch", OK, v1.CreateMatchResponse(match={"match_id": "m"})))
    assert created.result().match_id == "m"
    assert tries == [tries[0]] * 4
    assert (len(tries[0][0].request_id), tries[0][1]) == (32, "Bearer key.secret")

    rig.start(rig.client.create_match, "junipoak", 2)
    another, _ = rig.unary("CreateMatch", OK, v1.CreateMatchResponse())
    assert another.request_id != tries[0][0].request_id


def test_a_move_is_retried_with_its_move_number_and_its_seats_token(rig):
    submitted = rig.start(rig.client.submit, SEAT, turn(9, move_number=4), 1)
    first = rig.unary("SubmitMove", UNAVAILABLE, reason="STORE_UNAVAILABLE")
    second = rig.unary("SubmitMove", OK, v1.SubmitMoveResponse(sequence=10))
    assert submitted.result().sequence == 10
    assert (
        first
        == second
        == (v1.SubmitMoveRequest(match_id="m", move_number=4, index=1), "Bearer seat.token")
    )


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (grpc.StatusCode.INVALID_ARGUMENT, "ILLEGAL_MOVE"),
        (grpc.StatusCode.INTERNAL, "SERVER_FAULT"),
    ],
)
def test_a_refusal_is_typed_and_not_retried(rig, code, reason):
    submitted = rig.start(rig.client.submit, SEAT, turn(1, 0), 0)
    rig.unary("SubmitMove", code, reason=reason)
    error = submitted.exception()
    assert (error.code, error.reason, str(error), error.parameters) == (
        code,
        reason,
        "why",
        {"k": "v"},
    )


@pytest.mark.parametrize("rig", [Retry(first_delay=0, first_contact=0)], indirect=True)
def test_only_a_server_that_has_answered_is_waited_for(rig):
    never_seen = rig.start(rig.client.get_match, "m")
    rig.unary("GetMatch", UNAVAILABLE)
    with pytest.raises(CardhallError, match="no answer from a server at fake"):
        never_seen.result()
    for codes in ([OK], [UNAVAILABLE, OK]):
        seen = rig.start(rig.client.get_match, "m")
        for code in codes:
            rig.unary("GetMatch", code, v1.GetMatchResponse(match={"match_id": "m"}))
        assert seen.result().match_id == "m"


@pytest.mark.parametrize(
    "rig", [Retry(first_delay=1, longest_delay=4, first_contact=120)], indirect=True
)
def test_delays_double_up_to_the_longest(rig, monkeypatch):
    delays = []
    monkeypatch.setattr("cardhall.client._blocking_calls.time.sleep", delays.append)
    got = rig.start(rig.client.get_match, "m")
    for code in [UNAVAILABLE] * 5 + [OK]:
        rig.unary("GetMatch", code, v1.GetMatchResponse())
    got.result()
    assert all(
        most / 2 <= delay <= most for delay, most in zip(delays, [1, 2, 4, 4, 4], strict=True)
    )


def test_a_watch_resumes_after_a_break_and_after_a_quiet_end(rig):
    updates = [update(3, first=1), update(4), update(5, outcome={})]
    watched = rig.start(lambda: list(rig.client.watch(SEAT, each_move=True)))
    requests = [
        rig.stream("WatchMatch", [v1.WatchMatchResponse(update=each)], code)
        for each, code in zip(updates, [UNAVAILABLE, OK, OK], strict=True)
    ]
    assert watched.result() == updates
    assert [(it.options.after_sequence, it.options.each_move) for it in requests] == [
        (0, True),
        (3, True),
        (4, True),
    ]


def test_an_export_resumes_after_its_last_whole_log(rig):
    def stretch(match_id=None, token=""):
        header = {"match_id": match_id} if match_id else None
        return v1.ExportLogsResponse(log={"header": header, "entries": [{}]}, resume_token=token)

    exported = rig.start(lambda: list(rig.client.export_logs()))
    rig.stream("ExportLogs", [stretch("a", "after a"), stretch("b")], UNAVAILABLE)
    resumed = rig.stream("ExportLogs", [stretch("b"), stretch(token="after b")], OK)
    assert resumed.resume_token == "after a"
    assert [(log.header.match_id, len(log.entries)) for log in exported.result()] == [
        ("a", 1),
        ("b", 2),
    ]


def test_play_resends_an_unanswered_move_without_asking_the_bot_again(rig):
    asked = []
    played = rig.start(rig.client.play, lambda update: asked.append(update) or 1, SEAT)

    _, rpc = rig.channel.take_stream_stream(METHODS["Play"])
    assert rpc.take_request().commands[0].attach.token == SEAT.token
    rpc.send_response(v1.PlayResponse(replies=[{"update": update(2, first=1)}]))
    rpc.send_response(v1.PlayResponse(replies=[{"update": turn(3, move_number=1)}]))
    (move,) = rpc.take_request().commands
    rpc.terminate((), UNAVAILABLE, "why")

    _, rpc = rig.channel.take_stream_stream(METHODS["Play"])
    attach, again = rpc.take_request().commands
    assert (attach.attach.options.after_sequence, again) == (3, move)
    same_turn = v1.Update(match_id="m", seat=0, sequence=3, move_number=1, legal_moves=[{}])
    rpc.send_response(
        v1.PlayResponse(replies=[{"update": same_turn}, {"refusal": {"reason": "TIMED_OUT"}}])
    )
    rpc.send_response(v1.PlayResponse(replies=[{"update": update(4, outcome={"ranks": [1, 2]})}]))

    assert played.result().ranks == [1, 2]
    assert [[event.sequence for event in each.events] for each in asked] == [[1, 2, 3]]
