// Needs a server at CARDHALL_SERVER and CARDHALL_URL, which `make test` starts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { type CardhallError, Client, type ClientOptions, connect } from "cardhall-client/node";
import { MatchService, MatchStatus, type Update } from "cardhall-client/v1";

const { CARDHALL_SERVER: address, CARDHALL_URL: baseUrl } = process.env;
assert(address && baseUrl, "set CARDHALL_SERVER and CARDHALL_URL");

const GAME = "joker-poker";
const short = { seed: "socket", options: { max_rolls: 3 } };

/** A client, and every socket that it opens. */
function withSockets(options: ClientOptions = {}, url = (given: string) => given) {
  const sockets: WebSocket[] = [];
  class Recorded extends WebSocket {
    constructor(given: string) {
      super(url(given));
      sockets.push(this);
    }
  }
  return { sockets, client: new Client(baseUrl ?? "", { ...options, webSocket: Recorded }) };
}

async function next(updates: AsyncIterator<Update>): Promise<Update> {
  return (await updates.next()).value ?? assert.fail("the watch has ended");
}

test("many seats play and are watched on one socket, which then closes", async (context) => {
  const { client, sockets } = withSockets();
  const create = () => client.createMatch(GAME, [{}, {}], short);
  const seats = (await Promise.all(Array.from({ length: 8 }, create))).flatMap((it) => it.seats);
  const fetched = context.mock.method(globalThis, "fetch");
  const twice = client.watch(seats[0] ?? assert.fail());
  await next(twice);
  assert(client.hasSocket);
  const outcomes = await Promise.all(seats.map((seat) => client.play(() => 0, seat)));
  assert(outcomes.every(({ status }) => status === MatchStatus.FINISHED));
  while (!(await next(twice)).outcome);
  await twice.next();
  assert.deepEqual([sockets.length, fetched.mock.callCount(), client.hasSocket], [1, 0, false]);
});

test("a refusal ends only its own watch or move, whatever the API key", async () => {
  const match = await new Client(baseUrl).createMatch(GAME, [{}, {}], short);
  const { client, sockets } = withSockets({ apiKey: "key.wrong" });
  const updates = client.watch(match.seats[0] ?? assert.fail());
  const first = await next(updates);
  const toAct = match.seats[first.seatToAct ?? 0] ?? assert.fail();
  await assert.rejects(next(client.watch(match.matchId)), { reason: "BAD_CREDENTIALS" });
  await assert.rejects(client.submit(toAct, first, 999), { reason: "ILLEGAL_MOVE" });
  await client.submit(toAct, first, 0);
  assert.equal((await next(updates)).moveNumber, 1);
  await updates.return();
  assert.equal(sockets.length, 1);
});

test("a silent link is noticed within ten seconds, and play resumes", async (context) => {
  context.mock.timers.enable({ apis: ["setInterval"] });
  const states: string[] = [];
  const { client, sockets } = withSockets({ onConnectionChange: () => states.push(client.state) });
  assert.equal(client.state, "connecting");
  const match = await client.createMatch(GAME, [{}, {}], short);
  const updates = client.watch(match);
  const first = await next(updates);
  (sockets[0] ?? assert.fail()).onmessage = null;
  await new Client(baseUrl).submit(match.seats[first.seatToAct ?? 0] ?? assert.fail(), first, 0);
  const resumed = next(updates);
  context.mock.timers.tick(8000);
  assert(client.hasSocket);
  context.mock.timers.tick(1000);
  assert.equal((await resumed).events[0]?.sequence, (first.sequence ?? 0) + 1);
  assert.deepEqual([states, sockets.length], [["reconnecting", "connected"], 2]);
  await updates.return();
});

test("Connect is used where no socket can be opened", async () => {
  const troubles: unknown[] = [];
  const options = { onConnectionChange: (trouble: unknown) => troubles.push(trouble) };
  const { client, sockets } = withSockets(options, (url) => `${url}/blocked`);
  for (let count = 0; count < 2; count++) {
    const match = await client.createMatch(GAME, [{}, "greedy"], short);
    const outcome = await client.play(() => 0, match.seats[0] ?? assert.fail());
    assert.equal(outcome.status, MatchStatus.FINISHED);
  }
  assert.deepEqual([sockets.length, troubles], [1, []]);
});

const streams: string[] = [];
const clients = {
  "a socket": () => withSockets().client,
  Connect: () => new Client(baseUrl, { webSocket: false }),
  gRPC: () =>
    connect(address, {
      interceptors: [
        (send) => (request) => {
          if (request.stream) streams.push(request.method.name);
          return send(request);
        },
      ],
    }),
};

for (const [name, open] of Object.entries(clients)) {
  test(`watchMany follows matches to their ends over ${name}`, async () => {
    const client = open();
    const hidden = await client.createMatch(GAME, [{}, {}], { ...short, private: true });
    const { matchId } = await client.createMatch(GAME, ["greedy", "random"], short);
    const refused: unknown[] = [];
    const onError = (match: unknown, { reason }: CardhallError) => refused.push([match, reason]);
    const ends = new Map<string, MatchStatus>();
    for await (const update of client.watchMany([hidden, matchId, "absent"], { onError })) {
      if (update.outcome) ends.set(update.matchId, update.outcome.status);
      else if (update.matchId === hidden.matchId) {
        await client.call(MatchService.method.abortMatch, {}, { token: hidden.ownerToken });
      }
    }
    assert.deepEqual(
      [ends.get(hidden.matchId), ends.get(matchId), refused],
      [MatchStatus.ABORTED, MatchStatus.FINISHED, [["absent", "UNKNOWN_MATCH"]]],
    );
    if (name === "gRPC") assert.deepEqual(streams, ["Play"]);
    await assert.rejects(next(client.watchMany(["absent"])), { reason: "UNKNOWN_MATCH" });
  });
}
