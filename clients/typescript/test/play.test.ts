// Needs a server at CARDHALL_SERVER, which `make test` starts.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Interceptor } from "@connectrpc/connect";
import { type Bot, type Client, connect, withNumber } from "cardhall-client/node";
import { MatchStatus, type PlayRequest, TournamentService } from "cardhall-client/v1";

const address = process.env.CARDHALL_SERVER;
const GAME = "joker-poker";
const short = { seed: "play", options: { max_rolls: 10 } };

async function newSeat(client: Client) {
  return (await client.createMatch(GAME, [{}, "greedy"], short)).seats[0] ?? assert.fail();
}

/** A client, the names of its calls, and how many moves each request on `Play` held. */
function recorded(breaksAt = Infinity) {
  const [calls, batches] = [[] as string[], [] as number[]];
  async function* counted<T>(requests: AsyncIterable<T>) {
    for await (const request of requests) {
      const moves = (request as PlayRequest).commands.filter(({ kind }) => kind.case === "move");
      if (moves.length > 0 && batches.push(moves.length) === breaksAt) throw new Error("lost");
      yield request;
    }
  }
  const record: Interceptor = (send) => (request) => {
    calls.push(request.method.name);
    const isPlay = request.stream && request.method.name === "Play";
    return send(isPlay ? { ...request, message: counted(request.message) } : request);
  };
  return { calls, batches, client: connect(address, { interceptors: [record] }) };
}

test("seats share one stream and its requests", async () => {
  const seats = await Promise.all(Array.from({ length: 8 }, () => newSeat(connect(address))));
  const { client, calls, batches } = recorded();
  await Promise.all(seats.map((seat) => client.play(() => 0, seat)));
  assert.deepEqual(calls, ["Play"]);
  assert(Math.max(...batches) > 1);
});

test("a tournament's matches follow one another on one stream", async () => {
  const { createTournament, registerEntrants, startTournament } = TournamentService.method;
  const [organizer, settings] = [connect(address), { gameId: GAME, deals: 2 }];
  const owner = { token: (await organizer.call(createTournament, { settings })).ownerToken };
  const field = [{ name: "ours" }, { name: "theirs", bot: "random" }];
  const { entrants } = await organizer.call(registerEntrants, { entrants: field }, owner);
  await organizer.call(startTournament, {}, owner);
  const { client, calls } = recorded();
  await client.playTournament(() => 0, entrants[0]?.token ?? assert.fail());
  assert.deepEqual(calls, ["EnterTournament", "Play"]);
});

test("a lost move is sent again, and the bot is not asked again", async () => {
  const { client, calls } = recorded(2);
  const asked: unknown[] = [];
  const bot: Bot = (turn) => {
    asked.push(turn.moveNumber);
    return 0;
  };
  await client.play(bot, await newSeat(connect(address)));
  assert.deepEqual([calls, asked], [["Play", "Play", "SubmitMove"], [...new Set(asked)]]);
});

test("a seat that thinks or errs holds up no other", async () => {
  const client = connect(address);
  const slowAndWrong = async () => {
    const outcome = await client.play(() => 0, await newSeat(client));
    assert.equal(outcome.status, MatchStatus.FINISHED);
    return -1;
  };
  await assert.rejects(client.play(slowAndWrong, await newSeat(client)), { reason: "BAD_REQUEST" });
});

test("a bot that has fallen behind skips the turns that are over", async () => {
  const client = connect(address);
  const seat = await newSeat(client);
  let asked = 0;
  const overtaken = async () => {
    asked++;
    await client.play(() => 0, seat);
    return 0;
  };
  await client.play(overtaken, seat);
  assert(asked <= 2); // The outcome may still be on its way behind the last turn.
});

test("a range is answered with a number", async () => {
  const client = connect(address);
  const { seats } = await client.createMatch("drill", [{}, "random", "random"]);
  const bids: string[] = [];
  const bidding: Bot = ({ events, legalMoves: [first] }) => {
    for (const { kind } of events) {
      const label = kind.case === "moveMade" ? kind.value.move?.description?.label : "";
      if (label?.startsWith("bid")) bids.push(label);
    }
    return bids.length === 0 ? withNumber(first, 57) : first;
  };
  await client.play(bidding, seats[0] ?? assert.fail(), { includeDescriptions: true });
  assert.deepEqual(bids, ["bid 57", "bid 4", "bid 4"]);
});
