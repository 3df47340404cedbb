// Needs a server at CARDHALL_SERVER and CARDHALL_URL, which `make test` starts.

import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, createConnection, createServer, type Socket } from "node:net";
import { describe, type TestContext, test } from "node:test";
import { type Bot, Client, type ClientOptions, connect } from "cardhall-client/node";
import { MatchStatus } from "cardhall-client/v1";

const { CARDHALL_SERVER: address, CARDHALL_URL: baseUrl } = process.env;
assert(address && baseUrl, "set CARDHALL_SERVER and CARDHALL_URL");

/** Another address for the server, which to a client is a server on the same database. */
async function forwarderTo(target: string, context: TestContext) {
  const { hostname, port } = new URL(target);
  const ends: Socket[] = [];
  let frozen = false;
  const pour = (source: Socket, sink: Socket) => {
    ends.push(source);
    source.on("data", (chunk) => frozen || sink.write(chunk));
    source.on("close", () => frozen || sink.destroy()).on("error", () => {});
  };
  const listener = createServer((client) => {
    const server = createConnection(Number(port), hostname);
    pour(client, server);
    pour(server, client);
  }).listen(0, "127.0.0.1");
  await once(listener, "listening");
  const kill = () => {
    listener.close();
    for (const end of ends) end.destroy();
  };
  const freeze = () => {
    frozen = true;
  };
  context.after(kill);
  return { address: `127.0.0.1:${(listener.address() as AddressInfo).port}`, kill, freeze };
}

// A client that waited between servers, or for a call's own deadline, would never finish.
const HOUR = 3_600_000;
const retry = { firstDelayMs: HOUR, longestDelayMs: HOUR, timeoutMs: HOUR, firstContactMs: 0 };

const kinds = {
  gRPC: {
    target: `http://${address}`,
    open: (forwarders: string[], options: ClientOptions) => connect(forwarders.join(), options),
  },
  fetch: {
    target: baseUrl,
    open: (forwarders: string[], options: ClientOptions) =>
      new Client(
        forwarders.map((forwarder) => `http://${forwarder}`),
        { ...options, webSocket: false },
      ),
  },
  WebSocket: {
    target: baseUrl,
    open: (forwarders: string[], options: ClientOptions) =>
      new Client(
        forwarders.map((forwarder) => `http://${forwarder}`),
        { ...options, webSocket: WebSocket },
      ),
  },
};

describe("several servers", { concurrency: true }, () => {
  for (const [name, { target, open }] of Object.entries(kinds)) {
    test(`${name}: a bot plays on when servers are killed and frozen`, async (context) => {
      const forwarder = () => forwarderTo(target, context);
      const forwarders = await Promise.all([forwarder(), forwarder(), forwarder(), forwarder()]);
      const client = open(
        forwarders.map((it) => it.address),
        { retry },
      );
      forwarders[0].kill();
      const match = await client.createMatch("joker-poker", [{}, "greedy"], { seed: "failover" });
      const mishaps = [forwarders[1].kill, undefined, forwarders[2].freeze];
      const sequences: number[] = [];
      const bot: Bot = (turn) => {
        sequences.push(...turn.events.map((event) => event.sequence ?? 0));
        mishaps.shift()?.();
        return 0;
      };
      const outcome = await client.play(bot, match.seats[0] ?? assert.fail());
      assert.equal(outcome.status, MatchStatus.FINISHED);
      assert.deepEqual(
        sequences,
        sequences.map((_, index) => index + 1),
      );
      assert(client.address.endsWith(forwarders[3].address));
    });

    test(`${name}: a quiet stream stays on a server that is well`, async (context) => {
      const forwarders = await Promise.all([
        forwarderTo(target, context),
        forwarderTo(target, context),
      ]);
      const client = open(
        forwarders.map((it) => it.address),
        { retry: { ...retry, silenceMs: 3000 } },
      );
      // The table fills by itself, after longer than the client puts up with silence.
      const options = { max_rolls: name.length };
      const seat = await client.quickMatch("joker-poker", {}, { options, waitMs: 5000 });
      await client.play(() => 0, seat);
      assert(client.address.endsWith(forwarders[0].address));
    });
  }

  test("all are named when none answers", async (context) => {
    const forwarders = await Promise.all([
      forwarderTo(baseUrl, context),
      forwarderTo(baseUrl, context),
    ]);
    for (const forwarder of forwarders) forwarder.kill();
    const addresses = forwarders.map((forwarder) => forwarder.address);
    const message = new RegExp(`no answer from a server at ${addresses.join(" or ")}`);
    await assert.rejects(connect(addresses, { retry }).listGames(), { message });
    assert.throws(() => connect(" , "), /no server's address/);
  });
});
