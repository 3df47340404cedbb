// Callers of echo.py, each sending 200 bytes as soon as the last have come back.
'use strict';
const { call, connect, directed, frame } = require('./grpc');

const MESSAGE = frame(Buffer.alloc(200));

directed(async ({ address, streamed, callers, each }) => {
  const session = await connect(address);
  const latencies = [];
  const caller = () => new Promise((resolve) => {
    let [left, sentAt] = [each, 0];
    const stream = streamed && call(session, '/Echo/Stream', '', answered);
    function send() {
      sentAt = performance.now();
      if (stream) stream.write(MESSAGE);
      else call(session, '/Echo/Unary', '', answered).end(MESSAGE);
    }
    function answered() {
      latencies.push(performance.now() - sentAt);
      if (--left) send();
      else resolve();
    }
    send();
  });
  return async () => {
    await Promise.all(Array.from({ length: callers }, caller));
    return { latencies };
  };
});
