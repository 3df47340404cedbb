// Needs a server at CARDHALL_SERVER and CARDHALL_URL, which `make test` starts.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { describe, test } from "node:test";
import { ConnectError, type Interceptor } from "@connectrpc/connect";
import { createConnectTransport, createGrpcWebTransport } from "@connectrpc/connect-web";
import {
  type Bot,
  Client,
  type ClientOptions,
  Code,
  connect,
  grpcTransport,
} from "cardhall-client/node";
import {
  MatchService,
  MatchStatus,
  TournamentService,
  TournamentStatus,
  type Update,
} from "cardhall-client/v1";

const { CARDHALL_SERVER: address, CARDHALL_URL: baseUrl } = process.env;
assert(address && baseUrl, "set CARDHALL_SERVER and CARDHALL_URL");

const transports = {
  "Connect, binary": (interceptors: Interceptor[]) =>
    createConnectTransport({ baseUrl, interceptors, useBinaryFormat: true }),
  "Connect, JSON": (interceptors: Interceptor[]) =>
    createConnectTransport({ baseUrl, interceptors }),
  "gRPC-Web": (interceptors: Interceptor[]) => createGrpcWebTransport({ baseUrl, interceptors }),
  gRPC: (interceptors: Interceptor[]) => grpcTransport(address, { interceptors }),
};

const GAME = "joker-poker";
const short = { seed: "typescript", options: { max_rolls: 10 } };
const firstMove: Bot = (turn) => turn.legalMoves[0];

/** Loses every other answer after the server gave it, and ends each stream after one message. */
function unreliable(): Interceptor {
  let calls = 0;
  return (next) => async (request) => {
    const response = await next(request);
    if (response.stream) return { ...response, message: firstOf(response.message) };
    if (calls++ % 2 === 0) throw new ConnectError("lost", Code.Unavailable);
    return response;
  };
}

async function* firstOf<T>(messages: AsyncIterable<T>) {
  for await (const message of messages) {
    yield message;
    return;
  }
}

async function all<T>(items: AsyncIterable<T>): Promise<T[]> {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

const sequences = (updates: Update[]) =>
  updates.flatMap((update) => update.events.map((event) => event.sequence));
const oneTo = (last: number) => Array.from({ length: last }, (_, index) => index + 1);

for (const [name, transport] of Object.entries(transports)) {
  const clientWith = (interceptors: Interceptor[] = [], options: ClientOptions = {}) =>
    new Client(baseUrl, {
      transport: transport(interceptors),
      retry: { firstDelayMs: 1, longestDelayMs: 1, firstContactMs: 60_000 },
      ...options,
    });

  describe(name, () => {
    test("two players create, join, play and fetch the log", async () => {
      const client = clientWith();
      const labels = { run: randomUUID() };
      const match = await client.createMatch(GAME, 2, { ...short, labels, private: true });
      const host = await client.joinMatch(match, { name: "host" });
      const guest = await client.joinMatch(match.invitationCode, { name: "guest" });
      const turns: Update[] = [];
      const typed: Bot = (turn) => {
        turns.push(turn);
        return turn.legalMoves[0].move ?? assert.fail();
      };
      const [outcome] = await Promise.all([
        client.play(typed, host),
        client.play(firstMove, guest),
      ]);

      assert.equal(outcome.status, MatchStatus.FINISHED);
      assert.deepEqual(sequences(turns), oneTo(turns.at(-1)?.sequence ?? assert.fail()));
      const { seats } = await client.getMatch(guest.token);
      assert.deepEqual([seats[0]?.name, seats[1]?.name], ["host", "guest"]);
      assert.equal((await client.getLog(host)).entries.at(-1)?.kind.case, "end");
    });

    test("lost answers and broken streams repeat nothing", async () => {
      const troubles: boolean[] = [];
      const client = clientWith([unreliable()], {
        apiKey: process.env.CARDHALL_KEY, // An export has labels only for a match's owner.
        onConnectionChange: (it) => troubles.push(!!it),
      });
      const labels = { run: randomUUID() };
      const match = await client.createMatch(GAME, [null, "greedy"], { ...short, labels });
      assert.deepEqual(troubles, [true, false]);
      const updates: Update[] = [];
      const seat = await client.joinMatch(match);
      await client.play(firstMove, seat, { onUpdate: (update) => updates.push(update) });

      const [stored, ...twins] = await all(client.listMatches({ labels }));
      assert.deepEqual(twins, []);
      assert.deepEqual(sequences(updates), oneTo(stored?.sequence ?? assert.fail()));
      assert.deepEqual(await all(client.exportLogs({ labels })), [await client.getLog(match)]);
    });

    test("a refusal has its code, reason and parameters", async () => {
      const client = clientWith();
      const { seats } = await client.createMatch(GAME, [{}, {}], short);
      const move = { moveNumber: 7, choice: { case: "index", value: 0 } } as const;
      await assert.rejects(client.call(MatchService.method.submitMove, move, seats[0]), {
        name: "CardhallError",
        code: Code.Aborted,
        reason: "STALE_MOVE",
        parameters: { move_number: "0" },
      });
      await assert.rejects(all(client.watch("absent")), { reason: "UNKNOWN_MATCH" });
    });

    test("an empty lobby is announced, and a watch ends with its signal", async () => {
      const stop = new AbortController();
      const lobby = clientWith().watchLobby("five-crowns-melds", stop);
      assert.deepEqual((await lobby.next()).value, []);
      const waiting = lobby.next();
      stop.abort(new Error("enough"));
      await assert.rejects(waiting, /enough/);
    });
  });
}

test("a quick match is filled with bots", async () => {
  const client = new Client(baseUrl);
  const seat = await client.quickMatch(GAME, {}, { options: short.options, waitMs: 1 });
  assert.equal((await client.play(firstMove, seat)).status, MatchStatus.FINISHED);
});

async function enterTournament(client: Client): Promise<{ id: string; token: string }> {
  const { createTournament, registerEntrants, startTournament } = TournamentService.method;
  const settings = { gameId: GAME, deals: 2 };
  const created = await client.call(createTournament, { settings, seed: short.seed });
  const owner = { token: created.ownerToken };
  const field = [{ name: "ours" }, { name: "theirs", bot: "random" }];
  const { entrants } = await client.call(registerEntrants, { entrants: field }, owner);
  await client.call(startTournament, {}, owner);
  return { id: created.tournamentId, token: entrants[0]?.token ?? assert.fail() };
}

test("a tournament is played and watched over fetch", async () => {
  const client = new Client(baseUrl);
  const { id, token } = await enterTournament(client);
  const [lastWord, progress] = await Promise.all([
    client.playTournament(firstMove, token, { capacity: 2 }),
    all(client.watchTournament(id)),
  ]);
  assert.equal(lastWord.status, TournamentStatus.FINISHED);
  assert.equal(progress.at(-1)?.endedCount, 2);
});

test("a bot's exception ends its tournament", async () => {
  const client = connect(address);
  const { token } = await enterTournament(client);
  const broken = () => Promise.reject(new Error("out of ideas"));
  await assert.rejects(client.playTournament(broken, token, { capacity: 2 }), /out of ideas/);
});

test("a caller's own mistakes are named and not retried", async () => {
  const client = connect(address);
  const create = (options: Record<string, number>) => client.createMatch(GAME, 2, { options });
  await assert.rejects(create({ max_roles: 3 }), { reason: "BAD_OPTION", message: /max_rolls/ });
  await assert.rejects(client.createMatch(GAME, -1), { reason: "BAD_REQUEST" });
  await assert.rejects(client.getMatch("seat.…"), { reason: "BAD_CREDENTIALS" });
  const match = await client.createMatch(GAME, [{}, "greedy"], short);
  await assert.rejects(client.play(firstMove, match), /seat's token/);
  const cheat = client.play(() => 999, match.seats[0] ?? assert.fail());
  await assert.rejects(cheat, { code: Code.InvalidArgument });
  assert.throws(() => new Client(address), /URL is like/);
  assert.throws(() => connect(baseUrl), /gRPC address is like/);
});

test("a server that never answers is given up on, by name", async () => {
  const down: Interceptor = () => () => Promise.reject(new TypeError("fetch failed"));
  const transport = createConnectTransport({ baseUrl, interceptors: [down] });
  const client = new Client(baseUrl, { transport, retry: { firstContactMs: 10 } });
  const message = `no answer from a server at ${baseUrl} (fetch failed)`;
  await assert.rejects(client.listGames(), { reason: "", message });
});
