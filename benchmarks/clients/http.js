// Just enough WebSocket and Connect, on bare sockets, to be quicker than the server they measure.
'use strict';
const net = require('node:net');
const { frame } = require('./grpc');

// What Chromium adds to every call, since the server has to read it too.
const BROWSER_HEADERS = [
  'connection: keep-alive', 'accept: */*', 'accept-encoding: gzip, deflate, br, zstd',
  'accept-language: en-US,en;q=0.9', 'sec-fetch-site: same-origin', 'sec-fetch-mode: cors',
  'sec-fetch-dest: empty', 'connect-protocol-version: 1',
  'user-agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36',
];
const [BINARY, CLOSE, PING, PONG] = [2, 8, 9, 10];

// `take` is given what has arrived, and returns how many bytes it used, or 0 to wait for more.
function open(address, take) {
  const [host, port] = address.split(':');
  const socket = net.connect({ host, port, noDelay: true });
  let rest = Buffer.alloc(0);
  return socket.on('data', (chunk) => {
    rest = rest.length ? Buffer.concat([rest, chunk]) : chunk;
    for (let used; rest.length && (used = take(rest));) rest = rest.subarray(used);
  });
}

function head(address, firstLine, headers) {
  return [firstLine, `host: ${address}`, `origin: http://${address}`, ...headers, '', ''].join('\r\n');
}

// The length of a response's head, or 0 if it is not all there.
function headLength(bytes, status) {
  const end = bytes.indexOf('\r\n\r\n');
  if (end >= 0 && bytes.toString('latin1', 9, 12) !== status) throw new Error(`answered ${bytes}`);
  return end < 0 ? 0 : end + 4;
}

// Gives a function that sends a message. Those sent before the upgrade wait for it.
function webSocket(address, path, onMessage) {
  let waiting = [];
  function send(message, opcode = BINARY) {
    if (waiting) return waiting.push(message);
    const { length } = message;
    const size = length < 126 ? [128 + length] : [128 + 126, length >> 8, length & 255];
    const mask = [0, 0, 0, 0];
    socket.write(Buffer.concat([Buffer.from([128 + opcode, ...size, ...mask]), message]));
  }
  const socket = open(address, (bytes) => {
    if (waiting) {
      const [used, early] = [headLength(bytes, '101'), waiting];
      if (used) waiting = null;
      if (used) early.forEach((message) => send(message));
      return used;
    }
    const start = bytes[1] < 126 ? 2 : bytes[1] === 126 ? 4 : 10;
    if (bytes.length < start) return 0;
    const end = start + (start === 2 ? bytes[1] : start === 4 ? bytes.readUInt16BE(2) : bytes.readUInt32BE(6));
    if (bytes.length < end) return 0;
    const [opcode, payload] = [bytes[0] & 15, bytes.subarray(start, end)];
    if (opcode === CLOSE) throw new Error(`closed: ${payload}`);
    if (opcode === PING) send(payload, PONG);
    else if (payload.length) onMessage(payload);
    return end;
  });
  socket.write(head(address, `GET ${path} HTTP/1.1`, ['upgrade: websocket', 'connection: upgrade',
    'sec-websocket-version: 13', `sec-websocket-key: ${Buffer.alloc(16).toString('base64')}`]));
  return send;
}

// A connection for Connect calls, one after another. It gives a function that makes one.
function connectCaller(address, path, token, type, onChunk) {
  let [inBody, unread] = [false, undefined]; // Unread is undefined for a chunked body.
  const socket = open(address, (bytes) => {
    if (!inBody) {
      const used = headLength(bytes, '200');
      unread = /content-length: (\d+)/.exec(bytes.toString('latin1', 0, used))?.[1];
      inBody = used > 0;
      return used;
    }
    const start = unread ? 0 : bytes.indexOf('\r\n') + 2;
    const length = unread ? Number(unread) : parseInt(bytes.toString('latin1', 0, start), 16);
    const end = start + length + (unread ? 0 : 2);
    if (start === 1 || bytes.length < end) return 0;
    if (length) onChunk(bytes.subarray(start, start + length));
    inBody = !unread && length > 0;
    return end;
  });
  const headers = [...BROWSER_HEADERS, `content-type: application/${type}`];
  if (token) headers.push(`authorization: Bearer ${token}`);
  return (body) => socket.write(Buffer.concat([
    Buffer.from(head(address, `POST ${path} HTTP/1.1`, [...headers, `content-length: ${body.length}`])),
    Buffer.from(body)]));
}

const connectUnary = (address, path, token) => connectCaller(address, path, token, 'proto', () => {});

// The server sends each message as one chunk.
function connectStream(address, path, token, request, onMessage) {
  connectCaller(address, path, token, 'connect+proto', (chunk) => {
    if (chunk[0]) throw new Error(`${path} ended: ${chunk}`);
    onMessage(chunk.subarray(5));
  })(frame(request));
}

module.exports = { connectStream, connectUnary, webSocket };
