// Seats that move at random until their match reaches `lastMove`, and spectators who watch them.
'use strict';
const { call, connect, directed, frame, nested, number, read } = require('./grpc');

const SERVICE = '/cardhall.v1.MatchService';

directed(async ({ address, style, matches, spectators, lastMove, fields }) => {
  const { Attach, Move, PlayCommand, PlayReply, PlayRequest, Update, WatchOptions } = fields;
  const { SubmitMoveRequest: Submit, WatchMatchRequest: Watch } = fields;
  const session = await connect(address);
  const tally = { moves: 0, calls: 0, messages: 0, latencies: [] };
  const viewers = 2 * matches.length + spectators;
  const [attached, finished] = [countdown(viewers), countdown(viewers)];
  const fromNow = number(WatchOptions.from_now, 1);
  const held = []; // Nobody moves until told, so that attaching is not measured.
  let [playing, random] = [false, 1];
  const whenPlaying = (send) => (playing ? send() : held.push(send));

  // The seat and its SubmitMoveRequest, if the update asks for one.
  function answer(bytes, start, end) {
    let [matchId, seat, moveNumber, choices] = [null, 0, 0, 0];
    read(bytes, start, end, (field, value, stop) => {
      if (field === Update.legal_moves) choices++;
      else if (field === Update.match_id) matchId = bytes.subarray(value, stop);
      else if (field === Update.move_number) moveNumber = value;
      else if (field === Update.seat) seat = value;
    });
    if (!playing) attached.tick();
    if (moveNumber === lastMove) finished.tick();
    if (moveNumber === lastMove || !choices) return null;
    tally.moves++;
    random = random * 48271 % 2147483647;
    // One of the first few, since the last might go out and end the match early.
    const index = number(Submit.index, random % Math.min(choices, 3));
    return [seat, nested(Submit.match_id, matchId).concat(number(Submit.move_number, moveNumber), index)];
  }

  function playOnStream(tokens) {
    let [outbox, sentAt] = [[], 0];
    const write = (commands) => stream.write(frame(Buffer.concat(
      commands.map((command) => Buffer.from(nested(PlayRequest.commands, command))))));
    function flush() {
      tally.messages++;
      sentAt = performance.now();
      write(outbox.splice(0));
    }
    const stream = call(session, `${SERVICE}/Play`, '', (bytes) => {
      tally.messages++;
      read(bytes, 0, bytes.length, (_, from, to) => read(bytes, from, to, (field, start, end) => {
        if (field === PlayReply.refusal) throw new Error(`refused: ${bytes.subarray(start, end)}`);
        if (field !== PlayReply.update) return;
        if (sentAt && tokens.length === 1) tally.latencies.push(performance.now() - sentAt);
        sentAt = 0;
        const [seat, request] = answer(bytes, start, end) ?? [];
        if (!request) return;
        if (!outbox.length) whenPlaying(() => setImmediate(flush));
        outbox.push(nested(PlayCommand.move, number(Move.seat, seat).concat(nested(Move.request, request))));
      }));
    });
    write(tokens.map((token) => nested(PlayCommand.attach,
      nested(Attach.token, Buffer.from(token)).concat(nested(Attach.options, fromNow)))));
  }

  function watch(matchId, token) {
    const request = nested(Watch.match_id, Buffer.from(matchId)).concat(nested(Watch.options, fromNow));
    call(session, `${SERVICE}/WatchMatch`, token, (bytes) => {
      tally.messages++;
      read(bytes, 0, bytes.length, (_, start, end) => {
        const [, move] = answer(bytes, start, end) ?? [];
        if (move) whenPlaying(() => {
          tally.calls++;
          call(session, `${SERVICE}/SubmitMove`, token, () => {}).end(frame(move));
        });
      });
    }).end(frame(request));
  }

  for (const seat of [0, 1]) {
    if (style === 'shared') playOnStream(matches.map(({ tokens }) => tokens[seat]));
    else if (style === 'seat') matches.forEach(({ tokens }) => playOnStream([tokens[seat]]));
    else matches.forEach(({ id, tokens }) => watch(id, tokens[seat]));
  }
  for (let count = 0; count < spectators; count++) watch(matches[0].id, '');
  await attached.done;
  return async () => {
    [playing, tally.messages] = [true, 0];
    held.forEach((send) => send());
    await finished.done;
    return tally;
  };
});

function countdown(left) {
  let finish;
  const done = new Promise((resolve) => { finish = resolve; });
  return { done, tick: () => --left || finish() };
}
