"""A whole bot around a program that reads a line of JSON for each turn and prints its move."""

import json
import os
import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Final

from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from cardhall import v1
from cardhall.client._blocking import Client
from cardhall.client._line_program import LineProgram, ProgramFault
from cardhall.client._run import address_in_environment, run_bot, tls_in_environment

DEFAULT_PATIENCE: Final = 15.0
_MOST_DESCRIBED_EVENTS: Final = 200  # More could pass the size that DescribeUpdate takes.
_MOST_QUOTED_LABELS: Final = 5


def run_bridge(command: Sequence[str], *, text: bool, patience: float, **settings: Any) -> None:
    """As run_bot(), whose `settings` it takes. A failure exits with one line."""
    try:
        with LineProgram(command) as program:
            bot = _Bridge(program, patience, text)
            run_bot(bot, on_update=bot.note_arrival, **settings)
    except ProgramFault as fault:
        raise SystemExit(f"cardhall: {fault}") from None


class _Bridge:
    def __init__(self, program: LineProgram, patience: float, text: bool) -> None:
        self._program = program
        self._patience = patience
        self._text = text
        self._message_types = DescriptorPool()  # Those of plug-in games.
        self._games_with_types: set[str] = set()
        self._arrival_times: dict[str, float] = {}  # Of each match's latest update.

    def note_arrival(self, update: v1.Update) -> None:
        self._arrival_times[update.match_id] = time.monotonic()
        if update.HasField("outcome"):
            del self._arrival_times[update.match_id]

    def __call__(self, turn: v1.Update) -> int:
        if turn.view.HasField("plug_in") and turn.game_id not in self._games_with_types:
            self._learn_message_types(turn.game_id)
        described = {"text": self._describe(turn)} if self._text else {}
        seconds_left = self._seconds_left(turn)
        line = {
            "match_id": turn.match_id,
            "game_id": turn.game_id,
            "options": self._as_json(turn.options),
            "seat": turn.seat,
            "move_number": turn.move_number,
            "seconds_left": seconds_left,
            "legal_moves": list(map(self._as_json, turn.legal_moves)),
            "view": self._as_json(turn.view),
            "events": list(map(self._as_json, turn.events)),
            **described,
        }
        answer = self._program.ask(
            json.dumps(line, ensure_ascii=False, separators=(",", ":")),
            max(self._patience, seconds_left or 0),
        )
        return self._index_of(answer, turn.legal_moves)

    @cached_property
    def _client(self) -> Client:
        return Client(address_in_environment(), tls=tls_in_environment())

    def _learn_message_types(self, game_id: str) -> None:
        (game,) = (each for each in self._client.list_games() if each.id == game_id)
        for file in FileDescriptorSet.FromString(game.schema).file:
            self._message_types.Add(file)
        self._games_with_types.add(game_id)

    def _as_json(self, message: Message) -> dict[str, Any]:
        return MessageToDict(
            message,
            always_print_fields_with_no_presence=True,
            preserving_proto_field_name=True,
            descriptor_pool=self._message_types,
        )

    def _seconds_left(self, turn: v1.Update) -> float | None:
        if not turn.clock.HasField("deadline"):
            return None
        at_sending = turn.clock.deadline.ToMilliseconds() - turn.clock.server_time.ToMilliseconds()
        since = time.monotonic() - self._arrival_times[turn.match_id]
        return round(max(0, at_sending / 1000 - since), 3)

    def _describe(self, turn: v1.Update) -> str:
        request = v1.DescribeUpdateRequest(
            game_id=turn.game_id,
            rules_version=turn.rules_version,
            options=turn.options,
            update=turn,
        )
        token = os.environ["CARDHALL_TOKEN"]
        del request.update.events[:-_MOST_DESCRIBED_EVENTS]
        return self._client.call(self._client.games.DescribeUpdate, request, token).text

    def _index_of(self, answer: str, moves: Sequence[v1.LegalMove]) -> int:
        for move in moves:
            if answer == str(move.index) or answer.casefold() == move.label.casefold():
                return move.index
        labels = [repr(move.label) for move in moves[:_MOST_QUOTED_LABELS]]
        more = ", …" if len(moves) > len(labels) else ""
        raise ProgramFault(
            f"{self._program.name} printed {answer!r:.80}, which is neither an index from 0 to "
            f"{len(moves) - 1} nor a move's label ({', '.join(labels)}{more}). Print anything "
            "else to standard error."
        )
