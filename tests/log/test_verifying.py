"""Any change to a log is found, at the entry where it was made."""

import io
import json
import random

import pytest

from cardhall import v1
from cardhall.engine import GAME_IDS
from cardhall.match.log import LogError, positions_of, read_logs, verify
from tests.write_golden import EVERY_ENTRY, golden_log


def lines_of(game_id):
    return golden_log(game_id).read_text().splitlines(keepends=True)


def fault_in(lines):
    with pytest.raises(LogError) as caught:
        [verify(log) for log in read_logs(io.BytesIO("".join(lines).encode()))]
    return caught.value


def fault_of(log):
    with pytest.raises(LogError) as caught:
        verify(log)
    return caught.value.entry, str(caught.value)


@pytest.fixture
def log():
    return next(read_logs(golden_log("joker-poker")))


def test_every_missing_repeated_or_swapped_line_is_named():
    lines = lines_of("joker-poker")
    for n in range(1, len(lines)):
        assert fault_in(lines[:n] + lines[n + 1 :]).entry == n
        assert fault_in(lines[: n + 1] + lines[n:]).entry == n + 1
        assert fault_in(lines[:n]).entry == n
    assert fault_in([*lines[:5], lines[6], lines[5], *lines[7:]]).entry == 5
    assert "no header" in str(fault_in(lines[1:]))
    assert "cut off before its end" in str(fault_in([lines[0], *lines]))


def test_a_file_cut_anywhere_fails():
    text = "".join(lines_of("joker-poker")).rstrip()
    for length in [*range(0, len(text), 211), len(text) - 1]:
        assert fault_in([text[:length]])


def leaves(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(item, dict | list):
            yield from leaves(item)
        else:
            yield value, key


@pytest.mark.slow
@pytest.mark.parametrize("game_id", GAME_IDS)
def test_a_change_to_any_number_in_an_entry_is_found_at_that_entry(game_id):
    lines, rng = lines_of(game_id), random.Random(game_id)
    for number in rng.choices(range(3, len(lines)), k=40):
        line = json.loads(lines[number])
        holder, key = rng.choice([(it, key) for it, key in leaves(line) if type(it[key]) is int])
        holder[key] += 1
        assert fault_in([*lines[:number], json.dumps(line), *lines[number + 1 :]]).entry == number


def test_a_changed_card_in_the_deal(log):
    card = log.entries[2].events[0].joker_poker.cards_moved.cards[0]
    true_rank, card.rank = card.rank, card.rank % 13 + 1
    entry, message = fault_of(log)
    assert entry == 3
    assert message.endswith(
        f"cards[0].rank is {card.rank}, but the seed and the moves give {true_rank}"
    )


def test_a_move_changed_to_another_legal_one(log):
    before = next(it for it in positions_of(log) if it.state and len(it.state.legal_moves()) > 1)
    made, codec = log.entries[before.number].move, before.setup.codec
    made.move.CopyFrom(
        next(it for it in map(codec.encode_move, before.state.legal_moves()) if it != made.move)
    )
    assert fault_of(log)[0] == before.number + 1


def test_a_move_changed_to_an_illegal_one(log):
    log.entries[3].move.move.joker_poker.CopyFrom(v1.JokerPokerMove(kind="KIND_PASS"))
    entry, message = fault_of(log)
    assert (entry, "you must" in message) == (4, True)


def test_a_changed_score(log):
    log.entries[-1].end.outcome.result.scores[1] = 99
    entry, message = fault_of(log)
    assert (entry, "end.outcome.result.scores[1] is 99" in message) == (len(log.entries), True)


@pytest.mark.parametrize("part", ["seed", "salt"])
def test_a_seed_that_does_not_match_its_commitment(log, part):
    setattr(log.header.secret, part, "0" * 64)
    entry, message = fault_of(log)
    assert (entry, "do not match the commitment" in message) == (3, True)


def test_what_does_not_affect_play_is_still_covered_by_the_digest(log):
    log.header.origin.chosen_seed = False
    entry, message = fault_of(log)
    assert (entry, "the digest does not match" in message) == (len(log.entries), True)


def test_a_timeout_cannot_be_claimed_before_the_deadline():
    log = next(read_logs(EVERY_ENTRY))
    timeout = next(it for it in log.entries if it.move.cause == v1.MoveMade.CAUSE_TIMEOUT)
    timeout.time.FromMilliseconds(timeout.time.ToMilliseconds() - 1)
    entry, message = fault_of(log)
    assert (entry, "cause does not apply" in message) == (timeout.number, True)


def test_unknown_rules_are_named(log):
    log.header.rules_version = 99
    entry, message = fault_of(log)
    assert (entry, "no version 99 of the rules" in message) == (0, True)


def test_names_can_be_erased(log):
    digest = verify(log).digest
    log.ClearField("notes")
    assert verify(log).digest == digest
