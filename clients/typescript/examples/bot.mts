import { type Bot, connect, runBot } from "cardhall-client/node";

// The server lists the legal moves, so a bot needs no rules. `turn.view` is what its seat can see.
const bot: Bot = (turn) => Math.floor(Math.random() * turn.legalMoves.length);

if (process.env.CARDHALL_TOKEN) {
  // A tournament or `cardhall conformance` has started this program, and says what to play.
  await runBot(bot, { capacity: 16 }); // Matches at once, all on the clock: 1 if your bot thinks.
} else {
  const client = connect(process.env.CARDHALL_SERVER);
  const match = await client.createMatch("joker-poker", [null, "greedy", "random"]);
  const seat = await client.joinMatch(match, { name: "My bot" });
  const outcome = await client.play(bot, seat);
  console.log(`Match ${match.matchId}: my bot ranked ${outcome.ranks[0]} of 3.`);
}
