"""A bot written straight on the generated stubs, with at most one flaw: `flawed_bot.py FLAW`.

It makes a call for each move, unless the flaw is one that needs a Play stream.
"""

import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import grpc
from google.protobuf.unknown_fields import UnknownFieldSet

from cardhall import v1

FLAW = sys.argv[1]
NO_ANSWER = "UNAVAILABLE", "CANCELLED", "UNKNOWN", "INTERNAL"
channel = grpc.insecure_channel(
    os.environ["CARDHALL_SERVER"], [("grpc.max_reconnect_backoff_ms", 200)]
)
matches = v1.MatchServiceStub(channel)


def as_holder(token):
    return {"metadata": [("authorization", f"Bearer {token}")], "wait_for_ready": True}


def following(method, request, token, gives_up):
    while True:
        try:
            yield from method(request, **as_holder(token))
            if FLAW == "takes-any-end-for-the-end":
                return
        except grpc.RpcError as error:
            is_final = error.code().name not in NO_ANSWER and FLAW != "retries-for-ever"
            if is_final or gives_up(error):
                raise
            time.sleep(0.05)


def gives_up_watching(error):
    shutting_down = "shutting down" in error.details()
    return FLAW == "never-resumes" or (FLAW == "leaves-with-the-server" and shutting_down)


def submit(token, update):
    index = 999 if FLAW == "cheats" else 0
    request = v1.SubmitMoveRequest(move_number=update.move_number, index=index)
    while True:
        try:
            matches.SubmitMove(request, **as_holder(token))
            return
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.ABORTED and FLAW == "fears-timeouts":
                raise
            if error.code().name not in NO_ANSWER or FLAW == "never-resends":
                return
            time.sleep(0.05)


def play(token):
    request, answered = v1.WatchMatchRequest(), -1
    for response in following(matches.WatchMatch, request, token, gives_up_watching):
        update = response.update
        request.options.after_sequence = update.sequence
        if FLAW == "rejects-unknown-fields" and len(UnknownFieldSet(update.view)):
            sys.exit("what is this field?")
        if FLAW == "rejects-unknown-events" and not all(
            it.WhichOneof("kind") for it in update.events
        ):
            sys.exit("what is this event?")
        if FLAW == "knows-one-game" and not update.view.HasField("joker_poker"):
            sys.exit("what is this game?")
        if update.HasField("outcome"):
            return
        if (
            FLAW == "goes-by-seat-to-act"
            and update.legal_moves
            and update.seat_to_act != update.seat
        ):
            sys.exit("why am I given moves?")
        if update.legal_moves and update.move_number > answered:
            answered = update.move_number
            submit(token, update)


def play_on_a_stream(token):
    """It takes any refusal for the end."""
    commands = SimpleQueue()
    commands.put({"tag": 1, "watch": {"token": token}})
    requests = (v1.PlayRequest(commands=[command]) for command in iter(commands.get, None))
    for reply in (it for response in matches.Play(requests) for it in response.replies):
        if reply.HasField("refusal"):
            sys.exit(reply.refusal.reason)
        if reply.update.HasField("outcome"):
            return
        if reply.update.legal_moves:
            request = {"move_number": reply.update.move_number, "index": 0}
            commands.put({"tag": 1, "move": {"token": token, "request": request}})


def enter(token):
    method = v1.TournamentServiceStub(channel).EnterTournament
    request, seen = v1.EnterTournamentRequest(capacity=8), set()
    threads = ThreadPoolExecutor(1 if FLAW == "plays-one-by-one" else 8)
    for news in following(method, request, token, lambda error: FLAW == "enters-once"):
        if news.over:
            return
        for seat in news.seats:
            if seat.token not in seen:
                seen.add(seat.token)
                threads.submit(play, seat.token)


token = os.environ["CARDHALL_TOKEN"]
try:
    if FLAW == "fears-replies":
        play_on_a_stream(token)
    else:
        (enter if token.startswith("entrant.") else play)(token)
except grpc.RpcError as error:
    print(error.details(), flush=True)
    os._exit(1)
if FLAW == "never-exits":
    threading.Event().wait()
