import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { Code, type Transport } from "@connectrpc/connect";
import { CardhallError, endedEarly } from "./errors.js";
import { Queue } from "./queue.js";
import * as v1 from "./v1/index.js";

/** Carries one `Play` stream. */
export interface Link {
  send(request: v1.PlayRequest): void;
  close(): void;
}

/** None is called before the link is returned, or after it is closed. */
export interface LinkEvents {
  opened(): void;
  received(response: v1.PlayResponse): void;
  broke(failure: unknown): void;
}

export type OpenLink = (events: LinkEvents) => Link;
export type WebSocketClass = new (url: string) => WebSocket;

// The server sends something at least every 4 seconds. Ticks are counted rather than time, so that
// a program which was itself frozen reads what has arrived before it judges the link.
const TICK_MS = 1000;
const DEAD_TICKS = 9;

export function webSocketLink(address: string, Socket: WebSocketClass): OpenLink {
  return (events) => {
    const path = `${address.replace(/\/$/, "")}/${v1.MatchService.typeName}/Play`;
    const url = new URL(path, globalThis.location?.href).href.replace(/^http/, "ws");
    const socket = new Socket(url);
    let silentTicks = 0;
    const ticking = setInterval(() => {
      if (++silentTicks >= DEAD_TICKS) broke("the connection has fallen silent");
    }, TICK_MS);

    function close() {
      clearInterval(ticking);
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.onerror = () => {}; // Some implementations throw an error that has no handler.
      socket.close();
    }
    function broke(why: string) {
      close();
      events.broke(new CardhallError(Code.Unavailable, "", why));
    }

    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      silentTicks = 0;
      events.opened();
    };
    socket.onmessage = ({ data }) => {
      silentTicks = 0;
      events.received(fromBinary(v1.PlayResponseSchema, new Uint8Array(data)));
    };
    socket.onerror = socket.onclose = () => broke("the connection was closed");
    return { send: (request) => socket.send(toBinary(v1.PlayRequestSchema, request)), close };
  };
}

/** For a transport that streams both ways, as gRPC does. */
export function streamLink(transport: Transport): OpenLink {
  return (events) => {
    const [requests, closing] = [new Queue<v1.PlayRequest>(), new AbortController()];
    async function read() {
      events.opened();
      const play = v1.MatchService.method.play;
      const { message } = await transport.stream(play, closing.signal, undefined, {}, requests);
      for await (const response of message) events.received(response);
      throw endedEarly();
    }
    Promise.resolve()
      .then(read)
      .catch((failure) => closing.signal.aborted || events.broke(failure));
    return {
      send: (request) => requests.push(request),
      close() {
        requests.close();
        closing.abort();
      },
    };
  };
}
