// Just enough gRPC and protobuf for a client that is quicker than any server it measures.
'use strict';
const http2 = require('node:http2');
const { once } = require('node:events');
const readline = require('node:readline');

async function connect(address) {
  const settings = { initialWindowSize: 2 ** 24 };
  const session = http2.connect(`http://${address}`, { settings, maxSessionMemory: 1000 });
  await once(session, 'remoteSettings');
  session.setLocalWindowSize(2 ** 28);
  return session;
}

// Starts a call. Any status but OK ends the process.
function call(session, path, token, onMessage) {
  const headers = { ':method': 'POST', ':path': path, 'content-type': 'application/grpc', te: 'trailers' };
  if (token) headers.authorization = `Bearer ${token}`;
  const stream = session.request(headers);
  const check = (said) => {
    if ((said['grpc-status'] ?? '0') !== '0') throw new Error(`${path}: ${said['grpc-message']}`);
  };
  let rest = Buffer.alloc(0);
  stream.on('response', check).on('trailers', check).on('data', (chunk) => {
    rest = rest.length ? Buffer.concat([rest, chunk]) : chunk;
    while (rest.length >= 5 && rest.length >= 5 + rest.readUInt32BE(1)) {
      const end = 5 + rest.readUInt32BE(1);
      onMessage(rest.subarray(5, end));
      rest = rest.subarray(end);
    }
  });
  return stream;
}

function frame(message) {
  const framed = Buffer.alloc(5 + message.length);
  framed.writeUInt32BE(message.length, 1);
  framed.set(message, 5);
  return framed;
}

// Messages are written as arrays of bytes.
const varint = (value) => (value < 128 ? [value] : [value % 128 + 128, ...varint(Math.floor(value / 128))]);
const number = (field, value) => [...varint(field * 8), ...varint(value)];
const nested = (field, bytes) => [...varint(field * 8 + 2), ...varint(bytes.length), ...bytes];

// Calls visit(field, value) for a number, and visit(field, start, end) for anything longer.
function read(bytes, at, end, visit) {
  const next = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = bytes[at++];
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  };
  while (at < end) {
    const tag = next();
    const value = next();
    if ((tag & 7) === 0) visit(tag >> 3, value);
    else visit(tag >> 3, at, at += value);
  }
}

// Reads a plan, says when `prepare` is done with it, waits for a line, and prints the work's result.
// It stays connected until its input ends.
async function directed(prepare) {
  const input = readline.createInterface({ input: process.stdin }).on('close', () => process.exit());
  const lines = input[Symbol.asyncIterator]();
  const work = await prepare(JSON.parse((await lines.next()).value));
  console.log('ready');
  await lines.next();
  console.log(JSON.stringify(await work()));
}

module.exports = { call, connect, directed, frame, nested, number, read };
