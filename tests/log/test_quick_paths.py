"""The quick ways to write and verify logs give exactly what the plain ways do."""

import gzip
import io
import json
import pickle
import random
from functools import partial

import pytest
from google.protobuf import any_pb2, json_format

from cardhall import v1
from cardhall.engine import GAME_IDS
from cardhall.match.log import (
    LogError,
    matches,
    read_decisions,
    read_logs,
    read_matches,
    sections,
    verify,
)
from cardhall.match.log.findings import examine
from cardhall.match.proto_json.messages import to_json
from cardhall.match.proto_json.writer import json_writer
from cardhall.workers import jobs as parallel
from tests.support.fuzzing import RpcFuzzer, mutated_log
from tests.write_golden import EVERY_ENTRY, PLUG_IN_GAMES, golden_log

POKER = golden_log("joker-poker").read_bytes()
EVERY_LOG = b"".join(path.read_bytes() for path in (EVERY_ENTRY, *map(golden_log, GAME_IDS)))


def text_or_failure(write, message):
    try:
        return write(message)
    except (json_format.Error, ValueError, TypeError):  # Such as a time in the year 300,000.
        return "failure"


def test_any_message_is_written_as_protobuf_writes_it():
    fuzzer, written = RpcFuzzer(seed=1), 0
    fuzzer.value = lambda field: odd_value(fuzzer.rng, field)
    for kind in (v1.LogEntry, v1.LogLine, v1.Update, v1.GameEvent, v1.GameView) * 200:
        message = fuzzer.message(kind.DESCRIPTOR, 1)
        packed = any_pb2.Any()
        packed.Pack(message)
        for each in (message, packed):
            ours = text_or_failure(
                lambda it: json_writer(it.DESCRIPTOR).write(it.SerializeToString()), each
            )
            theirs = text_or_failure(
                lambda it: json.dumps(json_format.MessageToDict(it), separators=(",", ":")), each
            )
            assert ours == theirs or (
                ours != "failure" and json.loads(ours) == json.loads(theirs) and "labels" in ours
            )
            written += ours != "failure"
    assert written > 1500


def test_any_response_is_sent_as_protobuf_writes_it():
    fuzzer, written = RpcFuzzer(seed=2), 0
    fuzzer.value = lambda field: odd_value(fuzzer.rng, field)
    for kind in [getattr(v1, name) for name in dir(v1) if name.endswith("Response")] * 10:
        # Two joined, since an update is made of parts.
        data = b"".join(fuzzer.message(kind.DESCRIPTOR, 1).SerializeToString() for _ in "ab")
        ours = text_or_failure(partial(to_json, kind), data)
        theirs = text_or_failure(json_format.MessageToDict, kind.FromString(data))
        if theirs != "failure":
            assert json.loads(ours) == theirs
            compact = json.dumps(json.loads(ours), ensure_ascii=False, separators=(",", ":"))
            assert ours == compact.encode()
            written += 1
    assert written > 300


def odd_value(rng, field):
    if field.type == field.TYPE_STRING:
        return rng.choice(["", "a", '"\\\n♥😀'])
    if field.type == field.TYPE_BYTES:
        return rng.randbytes(rng.randrange(3))
    if field.type == field.TYPE_BOOL:
        return rng.random() < 0.5
    return rng.choice([0, 1, 2, 3, 200, 200, 70_000] * 4 + [-1, -70_000, -(2**31), 2**32 - 1])


@pytest.mark.parametrize(
    "data",
    [
        b"\x10\x01\x08\x02",  # Out of order.
        b"\x08\x01\x08\x02",  # One field twice.
        b"\x20\x00",  # A zero that has no presence.
        b"\x08\x01\xf8\x07\x01",  # An unknown field.
    ],
)
def test_bytes_that_protobuf_would_not_write_are_read_as_it_reads_them(data):
    expected = json_format.MessageToDict(v1.MoveMade.FromString(data))
    text = json_writer(v1.MoveMade.DESCRIPTOR).write(data)
    assert text == json.dumps(expected, separators=(",", ":"))


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_an_export_is_verified_without_the_parser(monkeypatch, ending):
    logs = list(read_logs(io.BytesIO(EVERY_LOG)))
    digests = [verify(log).digest for log in logs]
    monkeypatch.setattr(matches, "verify", None)
    found = list(read_matches(io.BytesIO(EVERY_LOG.replace(b"\n", ending))))
    assert [match.final().digest for match in found] == digests
    assert [match.log() for match in found] == logs


def test_decisions_are_the_same_from_an_export_and_from_any_other_layout():
    spaced = "\n".join(json.dumps(json.loads(line), indent=0) for line in EVERY_LOG.splitlines())
    quick, plain = (list(read_decisions(io.BytesIO(it))) for it in (EVERY_LOG, spaced.encode()))
    assert quick == plain != []


@pytest.mark.parametrize("game_id", GAME_IDS)
def test_a_decision_has_enough_to_search_from_and_no_hidden_card(game_id):
    for decision in read_decisions(golden_log(game_id)):
        assert decision.player == f"player {decision.seat}"
        assert [it.seen_by(decision.seat) for it in decision.history] == list(decision.history)
        assert decision.turn().sample_state().view(decision.seat) == decision.view


def test_a_history_read_late_or_pickled_is_what_its_seat_had_seen():
    path = golden_log("junipoak")
    at_once = [tuple(it.history) for it in read_decisions(path)]
    decisions = list(read_decisions(path))
    assert [tuple(it.history) for it in reversed(decisions)] == at_once[::-1]
    copy = pickle.loads(pickle.dumps(decisions[9]))
    assert copy == decisions[9]
    assert copy.history._steps == decisions[9].history.steps  # It has no hidden card.
    assert len(decisions[9].history) == len(copy.history) > len(decisions[8].history)


def findings(read):
    """What is found in each match, and then the error that stops the reading."""
    found = []
    try:
        found += read()
    except LogError as error:
        found.append(error)
    return [in_words(it) if isinstance(it, LogError) else repr(it) for it in found]


def in_words(error):
    # Python's words for too deep a nesting depend on how deep its own stack was.
    text = str(error).partition("maximum recursion")[0]
    return vars(error) | {"text": text}


def plainly(file):
    return findings(
        lambda: (examine(matches.LoggedMatch(it)) for it in read_logs(io.BytesIO(file)))
    )


def quickly(file, jobs=None):
    return findings(
        lambda: matches.map_matches(examine, io.BytesIO(file), jobs or parallel.Jobs(1))
    )


@pytest.mark.slow
def test_every_damaged_match_is_refused_in_the_same_words():
    rng, lines, refused = random.Random(1), POKER.splitlines(keepends=True), 0
    files = [mutated_log(rng, POKER) for _ in range(120)]
    for _ in range(60):  # One digit or letter, so that the text still looks like an export.
        at = rng.choice([n for n, byte in enumerate(POKER) if chr(byte).isalnum()])
        files.append(POKER[:at] + rng.choice([b"0", b"1", b"7", b"A"]) + POKER[at + 1 :] + POKER)
    cut = b"".join(lines[:9])
    files += [b"", b"\n", b'{"he', cut + POKER, POKER + b'{"header": oops}\n']
    files += [POKER + lines[-1], lines[0] + POKER, gzip.compress(POKER * 12)[:-9]]
    for file in files:
        found, up_to_a_bad_line = quickly(file), plainly(file)
        assert found[: len(up_to_a_bad_line)] == up_to_a_bad_line
        refused += not all(str(it).startswith("SoundMatch") for it in found)
    assert refused > 160


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "spoiled",
    [
        POKER[:2000] + b"\n",
        POKER.replace(b'"sequence":8', b'"sequence":oops'),
        POKER.replace(b'"formatVersion":1', b'"formatVersion":99'),
        PLUG_IN_GAMES.read_bytes().splitlines(keepends=True)[0].replace(b"kuhn", b"absent"),
    ],
    ids=["cut off", "not JSON", "newer format", "unknown game"],
)
def test_a_match_that_cannot_be_read_spoils_no_other(spoiled, indent):
    lines = [json.dumps(json.loads(line), indent=indent) + "\n" for line in POKER.splitlines()]
    sound = "".join(lines).encode()
    first, error, last = quickly(sound + spoiled + sound)
    assert [first] == [last] == plainly(POKER)
    assert "line " in error["text"]


def test_a_match_too_long_to_split_off_is_still_read(monkeypatch):
    expected = plainly(EVERY_LOG * 2)
    monkeypatch.setattr(sections, "_LONGEST_SECTION", 1000)
    assert quickly(EVERY_LOG * 2) == expected


@pytest.mark.slow
def test_several_jobs_find_the_same_in_the_same_order(monkeypatch):
    monkeypatch.setattr(parallel, "_SECONDS_BEFORE_WORKERS", 0)
    monkeypatch.setattr(parallel, "_SECONDS_IN_A_BATCH", 0)
    file = (
        EVERY_LOG
        + POKER.replace(b'"sequence":8', b'"sequence":9')
        + POKER
        + POKER[:2000]
        + b"\n"
        + EVERY_LOG
    )
    with parallel.Jobs(2) as jobs:
        assert quickly(file, jobs) == quickly(file)
