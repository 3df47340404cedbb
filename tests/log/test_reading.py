"""A log reads the same however it was saved."""

import gzip
import io
import json
import tracemalloc

import pytest

from cardhall.engine import GAME_IDS, new_game
from cardhall.match.log import LogError, read_decisions, read_logs
from cardhall.match.printable import as_cell
from tests.support.fuzzing import fuzz_reader
from tests.write_golden import EVERY_ENTRY, golden_log

CLEAN = "".join(path.read_text() for path in (EVERY_ENTRY, *map(golden_log, GAME_IDS)))
VALUES = [json.loads(line) for line in CLEAN.splitlines()]


def each_as(**style):
    return "\n".join(json.dumps(value, **style) for value in VALUES)


SAVED_AS = {
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "files with BOMs joined": CLEAN.replace('{"header"', '\ufeff{"header"').encode(),
    "PowerShell": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "UTF-16 with no BOM": CLEAN.encode("utf-16-le"),
    "blank lines": ("\n \n" + CLEAN.replace("\n", "\n\n\t\n")).encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "sorted keys": each_as(sort_keys=True).encode(),
    "indented": each_as(indent=2, ensure_ascii=False).encode(),
    "indented in UTF-16": each_as(indent="\t", ensure_ascii=False).encode("utf-16"),
    "one list": json.dumps(VALUES, indent=4).encode(),
    "one line": json.dumps(VALUES).encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip files joined": gzip.compress(CLEAN[:5000].encode())
    + gzip.compress(CLEAN[5000:].encode()),
    "gzip of UTF-16": gzip.compress(CLEAN.encode("utf-16")),
}


def read(data):
    return list(read_logs(io.BytesIO(data)))


@pytest.mark.slow
@pytest.mark.parametrize("form", SAVED_AS)
def test_it_reads_the_same(form):
    logs = read(SAVED_AS[form])
    assert len(logs) == 6
    assert logs == read(CLEAN.encode())


@pytest.mark.parametrize("size", [5, 7, 64])
def test_it_does_not_matter_where_a_chunk_ends(size, monkeypatch):
    file = "\n".join(json.dumps(it, indent=1, ensure_ascii=False) for it in VALUES[:30]).encode()
    expected = read(file)
    monkeypatch.setattr("cardhall.match.log.json_values._CHUNK", size)
    assert read(file) == expected


HEADER, ENTRY = (line.encode() + b"\n" for line in CLEAN.splitlines()[:2])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "the file holds no matches"),
        (b"match_id,game_id\n", "line 1 is not a JSON object: it begins 'match_id,game_id'"),
        (b'{"name": "x"}', 'line 1 is not part of a Cardhall log: .*no field named "name"'),
        (b"{}", "line 1 must hold either a header or an entry"),
        (b"\n\n" + ENTRY, "line 3 is an entry, but no header comes before it"),
        (HEADER + ENTRY[:30], "entry 1: line 2 is cut off"),
        (HEADER + b'{"entry": oops}\n' + ENTRY, "entry 1: line 2 is not JSON"),
        (HEADER + ENTRY.replace(b'"number":1', b'"number":2,"number":1'), "the same key twice"),
        (HEADER.replace(b'"formatVersion":1', b'"formatVersion":4,"new":1'), "version 4.*upgrade"),
        (gzip.compress(CLEAN.encode())[:-9], "the gzip data is cut off or damaged"),
        (b'{"header": "\xff"}', "not UTF-8 text"),
        (HEADER + ENTRY.replace(b'{"seat":0}', b"[]"), "line 2 .*entry.join must be a JSON object"),
        (HEADER + b'{"entry": {"move": {"cause": true}}}', "line 2 .*move.cause must be one of"),
        (HEADER + b'{"entry": {"move": {"cause": 1.5}}}', "line 2 .*move.cause must be one of"),
    ],
    ids=range(14),
)
def test_what_cannot_be_read_is_refused_with_its_line(data, message):
    with pytest.raises(LogError, match=message):
        read(data)


@pytest.mark.slow
def test_damaged_files_are_refused_or_harmless():
    files = [golden_log(game_id).read_bytes() for game_id in ("junipoak", "joker-poker")]
    assert fuzz_reader(files, seed=1, cases=400)["refused"] > 300


def test_decisions_are_what_each_seat_faced():
    path = golden_log("joker-poker")
    (log,) = read_logs(path)
    state = new_game("joker-poker", 2, seed=bytes.fromhex(log.header.secret.seed), max_rolls=10)
    ranks = {}
    for decision in read_decisions(path):
        assert (decision.seat, decision.move_number) == (state.seat_to_act, state.move_number)
        assert (decision.view, decision.legal_moves) == (
            state.view(state.turn),
            state.legal_moves(),
        )
        state.apply(decision.choice)
        ranks[decision.seat] = decision.rank
    assert ranks == dict(enumerate(state.result.ranks))


@pytest.mark.slow
def test_the_reader_does_not_read_ahead_or_hold_on():
    one = golden_log("joker-poker").read_bytes()
    file = io.BytesIO(one * 150)
    next(read_decisions(file))
    assert file.tell() < 3 * 2**16

    def peak(copies):
        file = io.BytesIO(one * copies)
        tracemalloc.start()
        for _ in read_logs(file):
            pass
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(80) < 1.2 * peak(20)


@pytest.mark.parametrize(
    ("text", "cell"),
    [("Ann ♥", "Ann ♥"), ("=1+1", "'=1+1"), (" @x", "' @x"), ("-2", "'-2"), ("\t=a\n", "\\t=a\\n")],
)
def test_a_name_stays_text_in_a_spreadsheet(text, cell):
    assert as_cell(text) == cell
