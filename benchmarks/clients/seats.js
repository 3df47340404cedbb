// Seats that move at random until their match ends or reaches `lastMove`, and spectators who watch them.
'use strict';
const { call, connect, directed, frame, nested, number, read } = require('./grpc');
const { connectStream, connectUnary, webSocket } = require('./http');

const SERVICE = '/cardhall.v1.MatchService';

directed(async ({ address, style, matches, spectators, lastMove, fields }) => {
  const { Attach, Move, PlayCommand, PlayReply, PlayRequest, Update, Watch, WatchOptions } = fields;
  const { SubmitMoveRequest: Submit, WatchMatchRequest } = fields;
  const overHttp = style === 'socket' || style === 'connect';
  const session = overHttp ? null : await connect(address);
  const tally = { moves: 0, calls: 0, messages: 0, latencies: [] };
  const seats = matches[0].tokens.length;
  const viewers = seats * matches.length + spectators;
  const [attached, finished] = [counter(), counter()];
  const fromNow = number(WatchOptions.from_now, 1);
  const answered = new Map();
  const held = []; // Nobody moves until told, so that attaching is not measured.
  let [playing, random] = [false, 1];
  const whenPlaying = (send) => (playing ? send() : held.push(send));

  // The seat and its SubmitMoveRequest, if the update asks for one.
  function answer(bytes, start, end) {
    let [matchId, seat, moveNumber, choices, isOver] = [null, 0, 0, 0, false];
    read(bytes, start, end, (field, value, stop) => {
      if (field === Update.legal_moves) choices++;
      else if (field === Update.match_id) matchId = bytes.subarray(value, stop);
      else if (field === Update.move_number) moveNumber = value;
      else if (field === Update.seat) seat = value;
      else if (field === Update.outcome) isOver = true;
    });
    if (!playing) attached.tick();
    if (moveNumber === lastMove || isOver) finished.tick();
    if (moveNumber === lastMove || !choices) return null;
    // While several seats are asked at once, each is asked again whenever another answers.
    const asker = `${matchId} ${seat}`;
    if (answered.get(asker) === moveNumber) return null;
    answered.set(asker, moveNumber);
    tally.moves++;
    random = random * 48271 % 2147483647;
    // One of the first few, since the last might go out and end the match early.
    const index = number(Submit.index, random % Math.min(choices, 3));
    return [seat, nested(Submit.match_id, matchId).concat(number(Submit.move_number, moveNumber), index)];
  }

  // Opens Play, and gives a function that sends a request.
  function openPlay(onMessage) {
    if (overHttp) return webSocket(address, `${SERVICE}/Play`, onMessage);
    const stream = call(session, `${SERVICE}/Play`, '', onMessage);
    return (request) => stream.write(frame(request));
  }

  function play(firstCommands) {
    let [outbox, sentAt] = [[], 0];
    const write = (commands) => send(Buffer.concat(
      commands.map((command) => Buffer.from(nested(PlayRequest.commands, command)))));
    function flush() {
      tally.messages++;
      sentAt = performance.now();
      write(outbox.splice(0));
    }
    const send = openPlay((bytes) => {
      tally.messages++;
      read(bytes, 0, bytes.length, (_, from, to) => read(bytes, from, to, (field, start, end) => {
        if (field === PlayReply.refusal) throw new Error(`refused: ${bytes.subarray(start, end)}`);
        if (field !== PlayReply.update) return;
        if (sentAt && firstCommands.length === 1) tally.latencies.push(performance.now() - sentAt);
        sentAt = 0;
        const [seat, request] = answer(bytes, start, end) ?? [];
        if (!request) return;
        if (!outbox.length) whenPlaying(() => setImmediate(flush));
        outbox.push(nested(PlayCommand.move, number(Move.seat, seat).concat(nested(Move.request, request))));
      }));
    });
    for (let at = 0; at < firstCommands.length; at += 1000) write(firstCommands.slice(at, at + 1000));
  }

  const attach = (token) => nested(PlayCommand.attach,
    nested(Attach.token, Buffer.from(token)).concat(nested(Attach.options, fromNow)));
  const spectate = (matchId) => number(PlayCommand.tag, 1).concat(nested(PlayCommand.watch,
    nested(Watch.match_id, Buffer.from(matchId)).concat(nested(Watch.options, fromNow))));

  function watch(matchId, token) {
    const request = nested(WatchMatchRequest.match_id, Buffer.from(matchId))
      .concat(nested(WatchMatchRequest.options, fromNow));
    const submit = overHttp ? connectUnary(address, `${SERVICE}/SubmitMove`, token)
      : (move) => call(session, `${SERVICE}/SubmitMove`, token, () => {}).end(frame(move));
    function onMessage(bytes) {
      tally.messages++;
      read(bytes, 0, bytes.length, (_, start, end) => {
        const [, move] = answer(bytes, start, end) ?? [];
        if (move) whenPlaying(() => {
          tally.calls++;
          submit(move);
        });
      });
    }
    if (overHttp) connectStream(address, `${SERVICE}/WatchMatch`, token, request, onMessage);
    else call(session, `${SERVICE}/WatchMatch`, token, onMessage).end(frame(request));
  }

  // A hundred connections at a time, which stays within the server's backlog.
  async function each(items, connectOne) {
    for (const [index, item] of items.entries()) {
      connectOne(item);
      if (overHttp && index % 100 === 99) await attached.reached(++batches * 100);
    }
  }

  let batches = 0;
  for (let seat = 0; seat < seats; seat++) {
    if (style === 'shared') play(matches.map(({ tokens }) => attach(tokens[seat])));
    else if (style === 'seat' || style === 'socket') await each(matches, ({ tokens }) => play([attach(tokens[seat])]));
    else await each(matches, ({ id, tokens }) => watch(id, tokens[seat]));
  }
  const watched = Array(spectators).fill(matches[0].id);
  await each(watched, (id) => (style === 'socket' ? play([spectate(id)]) : watch(id, '')));
  await attached.reached(viewers);
  return async () => {
    [playing, tally.messages] = [true, 0];
    held.forEach((send) => send());
    await finished.reached(viewers);
    return tally;
  };
});

function counter() {
  let [count, wanted, wake] = [0, Infinity, null];
  return {
    tick: () => ++count >= wanted && wake(),
    reached: (total) => count >= total || new Promise((resolve) => { [wanted, wake] = [total, resolve]; }),
  };
}
