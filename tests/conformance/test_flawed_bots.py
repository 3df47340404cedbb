import json
import sys
from pathlib import Path

import pytest

from tests.support.servers import cardhall

BOT = [sys.executable, Path(__file__).with_name("flawed_bot.py")]
SHORTEST_GAME = "--game", "joker-poker"


def failures(flaw, *flags):
    done = cardhall("conformance", "--json", *flags, "--", *BOT, flaw)
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["passed"] else 1)
    return [check for check in report["checks"] if not check["passed"]]


def test_without_a_flaw_the_bot_passes_every_check():
    assert failures("none", *SHORTEST_GAME, "--game", "drill", "--move-limit", 1) == []


@pytest.mark.parametrize(
    ("flaw", "check", "reason"),
    [
        (
            "never-resumes",
            "dropped-stream",
            "After its connection was cut, it exited with status 1",
        ),
        (
            "takes-any-end-for-the-end",
            "dropped-stream",
            "ended early as OK, it exited with status 0",
        ),
        ("leaves-with-the-server", "restart", "After the server restarted, it exited"),
        ("enters-once", "tournament-restart", "before its tournament was over"),
        ("fears-timeouts", "late-move", "After a move was held past its timeout, it exited"),
        ("fears-replies", "refused-move", "After a move was refused as UNAVAILABLE, it exited"),
        ("fears-timeouts", "shapes", "until its chance had passed, it exited"),
        ("goes-by-seat-to-act", "shapes", "It exited with status 1 before its match"),
        ("rejects-unknown-fields", "unknown-fields", "It exited with status 1 before its match"),
        ("rejects-unknown-events", "unknown-fields", "It exited with status 1 before its match"),
        ("plays-one-by-one", "many-matches", "asked for 8 matches at once, but played one after"),
    ],
)
def test_a_flaw_fails_its_own_check_and_not_plain_play(flaw, check, reason):
    (failure,) = failures(flaw, *SHORTEST_GAME, "--only", "games", "--only", check)
    assert failure["check"] == check
    assert reason in failure["reason"]


def test_matches_need_not_overlap_after_a_restart():
    checks = "--only", "many-matches", "--only", "tournament-restart"
    (failure,) = failures("plays-one-by-one", *SHORTEST_GAME, *checks)
    assert failure["check"] == "many-matches"


@pytest.mark.parametrize(
    ("flaw", "check", "reason"),
    [
        ("never-resends", "lost-acknowledgement", "a move was lost on its way, it made no move"),
        ("never-exits", "games", "It did not exit once its match was over"),
        ("retries-for-ever", "final-error", "it did not exit once it had a final error"),
        ("cheats", "games", "It had a move refused as"),
    ],
)
def test_a_bot_that_is_stuck_is_not_waited_for(flaw, check, reason):
    (failure,) = failures(flaw, *SHORTEST_GAME, "--only", check, "--patience", 8)
    assert reason in failure["reason"]


def test_the_report_names_the_game_and_quotes_the_bot():
    games = "--only", "games", "--game", "junipoak", *SHORTEST_GAME
    done = cardhall("conformance", *games, "--", *BOT, "knows-one-game")
    failure, quote, success, _, summary = done.stdout.splitlines()
    assert failure.split()[:3] == ["FAIL", "games:", "junipoak"]
    assert quote.strip() == "| what is this game?"
    assert success.split()[:3] == ["pass", "games:", "joker-poker"]
    assert (done.returncode, summary) == (1, "1 of 2 checks passed.")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "Missing argument"),
        (["--", "./no-such-bot"], "cannot run ./no-such-bot"),
        (["--only", "luck", "--", "true"], "the checks are games,"),
        (["--game", "snap", "--", "true"], "snap"),
    ],
)
def test_wrong_use_gets_one_line(arguments, words):
    done = cardhall("conformance", *arguments)
    assert done.returncode == 2
    assert words in done.stderr
    assert len(done.stderr.splitlines()) == 1
