// boardgame.io with its memory store (a child process, on CORES) under raw socket.io clients.
// Usage: node boardgameio.js moves|rss CONCURRENCY MATCHES CORES. It prints one JSON object.
// Matches are created, joined with credentials and synced before the timed part.
'use strict';
const { spawn, execFileSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');

const MOVES = 120;
const WARM_UP_MATCHES = 40;
const playable = (card, top) => card % 13 === top % 13 || Math.floor(card / 13) === Math.floor(top / 13);

async function serve() {
  const { Server } = require('boardgame.io/server');
  const { INVALID_MOVE } = require('boardgame.io/core');
  const play = ({ G, playerID }, card) => {
    const at = G.hands[playerID].indexOf(card);
    if (at < 0 || !playable(card, G.discard.at(-1))) return INVALID_MOVE;
    G.hands[playerID].splice(at, 1);
    G.discard.push(card);
    G.moves++;
  };
  const draw = ({ G, playerID, random }) => {
    if (!G.deck.length) G.deck = random.Shuffle(G.discard.splice(0, G.discard.length - 1));
    if (G.deck.length) G.hands[playerID].push(G.deck.pop());
    G.moves++;
  };
  const game = {
    name: 'shed',
    disableUndo: true,
    setup: ({ random }) => {
      const deck = random.Shuffle([...Array(52).keys()]);
      return { hands: [deck.splice(0, 7), deck.splice(0, 7)], discard: deck.splice(0, 1), deck, moves: 0 };
    },
    turn: { minMoves: 1, maxMoves: 1 },
    moves: { play: { move: play, client: false }, draw: { move: draw, client: false } },
    endIf: ({ G }) => G.moves >= MOVES ? { cardsLeft: G.hands.map((hand) => hand.length) } : undefined,
    playerView: ({ G, playerID }) => ({
      hand: G.hands[playerID], counts: G.hands.map((hand) => hand.length),
      discard: G.discard, deckSize: G.deck.length, moves: G.moves,
    }),
  };
  const server = Server({ games: [game], origins: [] });
  // `port` goes straight to net.Server.listen, so an options object keeps it on loopback.
  const { appServer } = await server.run({ port: { host: '127.0.0.1', port: 0 } });
  process.on('message', () => { global.gc(); global.gc(); process.send(process.memoryUsage()); });
  process.on('disconnect', () => process.exit());
  process.send(appServer.address());
}

const TICK_US = 1e6 / Number(execFileSync('getconf', ['CLK_TCK']));
function cpuUs(pid) {
  const fields = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) * TICK_US;
}

async function pool(items, width, work) {
  const results = [];
  let next = 0;
  await Promise.all(Array.from({ length: width }, async () => {
    while (next < items.length) { const i = next++; results[i] = await work(items[i]); }
  }));
  return results;
}

async function openMatch(url) {
  const { io } = require('socket.io-client');
  const post = async (route, body) => (await fetch(`${url}/games/shed/${route}`, {
    method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body),
  })).json();
  const { matchID } = await post('create', { numPlayers: 2 });
  const seats = [];
  for (const playerID of ['0', '1']) {
    const { playerCredentials: credentials } = await post(`${matchID}/join`, { playerID, playerName: playerID });
    const socket = io(`${url}/shed`, { transports: ['websocket'], forceNew: true, reconnection: false });
    const joined = new Promise((resolve) => socket.once('matchData', resolve));
    socket.emit('sync', matchID, playerID, credentials, 2);
    const sync = await new Promise((resolve) => socket.once('sync', (_, info) => resolve(info)));
    await joined;
    seats.push({ playerID, credentials, socket, sync });
  }
  return { matchID, seats };
}

// Latency runs from the mover's emit to the mover's own update.
function playMatch({ matchID, seats }, moves, latencies) {
  return Promise.all(seats.map(({ playerID, credentials, socket, sync }) => new Promise((resolve) => {
    let sentAt = 0;
    const onState = ({ G, ctx, _stateID }) => {
      if (sentAt) { latencies.push(performance.now() - sentAt); sentAt = 0; }
      if (G.moves >= moves) return resolve();
      if (ctx.currentPlayer !== playerID) return;
      const legal = G.hand.filter((card) => playable(card, G.discard.at(-1)));
      const move = legal.length
        ? { type: 'play', args: [legal[Math.floor(Math.random() * legal.length)]] } : { type: 'draw', args: [] };
      sentAt = performance.now();
      socket.emit('update', { type: 'MAKE_MOVE', payload: { ...move, playerID, credentials } }, _stateID, matchID, playerID);
    };
    socket.on('update', (_, state) => onState(state));
    onState(sync.state);
  })));
}

async function main(mode, concurrency, count, cores) {
  const server = spawn('taskset', ['-c', cores, process.execPath, '--expose-gc', __filename, 'serve'],
    { stdio: ['ignore', 'ignore', 'inherit', 'ipc'], env: { ...process.env, NODE_ENV: 'production' } });
  process.on('exit', () => server.kill());
  const [warmLatencies, latencies] = [[], []];
  setTimeout(() => {
    console.error(`timed out after ${warmLatencies.length} warm-up and ${latencies.length} timed moves`);
    process.exit(1);
  }, 600e3);
  const [{ address, port }] = await once(server, 'message');
  const open = (n) => pool(Array(n).fill(), 10, () => openMatch(`http://${address}:${port}`));
  const memory = async () => { server.send('gc'); return (await once(server, 'message'))[0]; };
  const round = (value, digits = 0) => Number(value.toFixed(digits));
  const result = { version: require('boardgame.io/package.json').version, concurrency, matches: count };

  const warm = await open(WARM_UP_MATCHES);
  await pool(warm, 20, (match) => playMatch(match, MOVES, warmLatencies));
  if (mode === 'rss') {
    const before = await memory();
    await pool(await open(count), concurrency, (match) => playMatch(match, MOVES / 4, latencies));
    const after = await memory();
    result.base_rss_mb = round(before.rss / 2 ** 20);
    result.rss_kb_per_match = round((after.rss - before.rss) / 1024 / count, 1);
    result.heap_kb_per_match = round((after.heapUsed - before.heapUsed) / 1024 / count, 1);
  } else {
    const setupCpu = cpuUs(server.pid);
    const matches = await open(count);
    const [serverCpu, clientCpu, start] = [cpuUs(server.pid), cpuUs(process.pid), performance.now()];
    await pool(matches, concurrency, (match) => playMatch(match, MOVES, latencies));
    const us = (performance.now() - start) * 1e3;
    const [serverUs, clientUs] = [cpuUs(server.pid) - serverCpu, cpuUs(process.pid) - clientCpu];
    latencies.sort((a, b) => a - b);
    Object.assign(result, {
      moves: latencies.length,
      moves_per_s: round(latencies.length / us * 1e6),
      p50_ms: round(latencies[Math.floor(latencies.length * 0.5)], 2),
      p99_ms: round(latencies[Math.floor(latencies.length * 0.99)], 2),
      server_cpu_us_per_move: round(serverUs / latencies.length),
      server_cpu_us_per_match_setup: round((serverCpu - setupCpu) / count),
      server_busy: round(serverUs / us, 2),
      client_busy: round(clientUs / us, 2),
    });
  }
  console.log(JSON.stringify(result));
  server.kill();
  await once(server, 'exit');
  process.exit();
}

const [mode, ...args] = process.argv.slice(2);
if (mode === 'serve') serve();
else main(mode, Number(args[0]), Number(args[1]), args[2]);
