// Needs the server and the variables that tests/clients/test_libraries.py sets up.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "cardhall-client";
import { ListMatchesRequest_Order, MatchStatus } from "cardhall-client/v1";

const { CARDHALL_URL: url, CARDHALL_KEY: apiKey } = process.env;
assert(url && apiKey, "set CARDHALL_URL and CARDHALL_KEY");

const GAME = "joker-poker";
const client = new Client(url, { apiKey });

test("hints, forfeits, rematches and the feed", async () => {
  let cursor = "";
  for await (const item of client.readFeed()) cursor = item.cursor;
  const tableRules = { hints: true };
  const match = await client.createMatch(GAME, [{}, {}], { tableRules });
  const seat = (number = 0) => match.seats[number] ?? assert.fail();
  assert.deepEqual(await client.getSeatToken(match, 1), seat(1));
  assert((await client.getHint(seat((await client.getMatch(match)).seatToAct))).move);

  await client.forfeitSeat(match, 0);
  const { value: item } = await client.readFeed(cursor).next();
  assert.deepEqual(item?.match?.outcome?.ranks, [2, 1]);
  const feed = client.watchFeed(item?.cursor);
  const again = await client.rematch(seat(1));
  assert.equal((await feed.next()).value?.match?.matchId, again.matchId);
  await feed.return();
  await client.rematch(seat(0));
  const offers = [];
  for await (const offer of client.watchRematch(match))
    offers.push([offer.offeredBy, offer.started]);
  assert.deepEqual(offers, [[1, true]]);
  await client.resign(again.seat ?? assert.fail());
  assert.deepEqual((await client.getMatch(again.matchId)).outcome?.ranks, [1, 2]);
});

test("a rated quick match can be cancelled or waited for", async () => {
  const labels = { run: "rated" };
  const settings = { pool: "typescript", rating: 1500, noBots: true, labels };
  await client.cancelQuickMatch(await client.quickMatch(GAME, {}, settings));
  const first = await client.quickMatch(GAME, {}, settings);
  assert.equal((await client.getMatch(first)).status, MatchStatus.WAITING);
  await client.quickMatch(GAME, {}, settings);
  assert.deepEqual(await client.waitForStart(first), first);
  const order = ListMatchesRequest_Order.LATEST_CHANGE;
  const { value: latest } = await client.listMatches({ labels }, { order }).next();
  assert.equal(latest?.matchId, first.matchId);
});

test("every turn names the game and its options", async () => {
  const options = { max_rolls: 6 };
  const match = await client.createMatch(GAME, [{}, "greedy"], { options, seed: "turns" });
  const named: unknown[] = [];
  await client.play((turn) => {
    named.push(`${turn.gameId} ${turn.options?.game.case}`);
    return 0;
  }, match.seats[0] ?? assert.fail());
  assert(named.length > 1);
  assert.deepEqual(new Set(named), new Set([`${GAME} jokerPoker`]));
});

test("a plug-in game takes options by name", async () => {
  const seats = [{}, "random", "random", "random"];
  const options = { target: 1, passing: "nowhere" };
  const match = await client.createMatch("hearts", seats, { options, seed: "one deal" });
  await client.play(() => 0, match.seats[0] ?? assert.fail());
  assert.equal((await client.getMatch(match)).moveNumber, 52);
  const refused = client.createMatch("hearts", seats, { options: { absent: true } });
  await assert.rejects(refused, { reason: "BAD_OPTION" });
});

test("a ladder's entrant names its version, practises and reads the ratings", async () => {
  const token = process.env.CARDHALL_TOKEN ?? assert.fail("set CARDHALL_TOKEN");
  const leaving = new AbortController();
  const { signal } = leaving;
  const entered = client.playTournament(() => 0, token, { version: "v2", signal });
  for await (const { standings } of client.watchTournament("", { token })) {
    if (standings.some(({ version }) => version === "v2")) break;
  }
  leaving.abort();
  await assert.rejects(entered);

  const [seat] = await client.startPractice(token, ["random"]);
  assert.equal((await client.play(() => 0, seat ?? assert.fail())).status, MatchStatus.FINISHED);
  const [anchor] = await client.ratingHistory(token);
  assert.deepEqual([anchor?.entrant, anchor?.latest?.rating], [0, 0]);
});
