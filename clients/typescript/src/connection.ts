import {
  create,
  type DescMessage,
  type DescMethodServerStreaming,
  type DescMethodUnary,
  type MessageInitShape,
  type MessageShape,
} from "@bufbuild/protobuf";
import { Code, type Transport } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { CardhallError, endedEarly } from "./errors.js";
import { streamLink, type WebSocketClass, webSocketLink } from "./links.js";
import { checkEncodable } from "./requests.js";
import {
  Attempts,
  type ConnectionListener,
  type ConnectionState,
  Contact,
  DEFAULT_RETRY,
  type Retry,
} from "./retry.js";
import { type Addresses, listed, Server, unlessAborted } from "./servers.js";
import { only, SharedTransport } from "./shared-transport.js";

export interface ClientOptions {
  apiKey?: string;
  retry?: Partial<Retry>;
  /** To tell a person that the connection is lost, and that it is back. */
  onConnectionChange?: ConnectionListener;
  /** Unset means binary Connect over `fetch`. For several servers, give a function. */
  transport?: Transport | ((address: string) => Transport);
  /**
   * The class for the socket that watches and moves share, or false for none. Unset means the
   * global `WebSocket`, if there is one and no `transport` is given.
   */
  webSocket?: WebSocketClass | false;
  /** Says that `transport` streams both ways, as gRPC does, so seats and `watchMany` share one stream. */
  bidirectional?: boolean;
}

export interface Abortable {
  /** Aborting rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface CallOptions extends Abortable {
  /** Sent in place of the API key. */
  token?: string;
}

export interface StreamOptions extends CallOptions {
  /** Whether a stream that has ended cleanly said all it had to. If not, it is opened again. */
  finished?: () => boolean;
  /** Have `WatchMatch` share one stream over gRPC too, as it does over a WebSocket. */
  shared?: boolean;
}

/** Makes any call, with retries. A failed call is a CardhallError. */
export class Connection {
  readonly #contact: Contact;
  readonly #apiKey: string | undefined;
  readonly #usesSockets: boolean;

  /** `url` is that of the server's HTTP port, such as "http://127.0.0.1:8080", or several. */
  constructor(url: Addresses, options: ClientOptions = {}) {
    const retry = { ...DEFAULT_RETRY, ...options.retry };
    const [urls, transport = overFetch] = [listed(url), options.transport];
    if (urls.length > 1 && typeof transport !== "function") {
      throw new TypeError("for several servers, `transport` is a function of the address");
    }
    // With nowhere else to go, nothing is gained by giving up on a server early.
    const silenceMs = urls.length > 1 ? retry.silenceMs : Infinity;
    const Socket = options.webSocket ?? (options.transport ? false : globalThis.WebSocket);
    const servers = urls.map((address) => {
      const plain = typeof transport === "function" ? transport(address) : transport;
      const link = Socket
        ? webSocketLink(address, Socket)
        : options.bidirectional && streamLink(plain);
      return new Server(
        address,
        plain,
        silenceMs,
        link ? new SharedTransport(plain, link) : undefined,
      );
    });
    this.#usesSockets = Boolean(Socket);
    this.#contact = new Contact(servers, retry, options.onConnectionChange);
    this.#apiKey = options.apiKey;
  }

  /** The server that the next call will go to. */
  get address(): string {
    return this.#contact.current.address;
  }

  /** `onConnectionChange` is called as "reconnecting" begins and ends. */
  get state(): ConnectionState {
    return this.#contact.state;
  }

  /** Whether a WebSocket is open. One is only while something is being watched. */
  get hasSocket(): boolean {
    return this.#usesSockets && (this.#contact.current.shared?.isOpen ?? false);
  }

  protected get hasKey(): boolean {
    return Boolean(this.#apiKey);
  }

  /** Keeps the shared streams open between one match and the next, until `signal` aborts. */
  protected holdStreams(signal: AbortSignal): void {
    for (const server of this.#contact.servers) server.shared?.hold(signal);
  }

  /** Any unary RPC, such as `MatchService.method.rematch`. */
  async call<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    init: NoInfer<MessageInitShape<I>>,
    { token, signal }: CallOptions = {},
  ): Promise<MessageShape<O>> {
    const request = prepared(method.input, init);
    const headers = bearer(token || this.#apiKey);
    const { timeoutMs } = this.#contact.retry;
    const attempts = new Attempts(this.#contact, signal);
    for (;;) {
      const server = this.#contact.current;
      const call = server.begin();
      const either = signal ? AbortSignal.any([signal, call.signal]) : call.signal;
      try {
        const sent = this.#transportTo(server).unary(method, either, timeoutMs, headers, request);
        const response = await unlessAborted(sent, either);
        server.heard();
        attempts.answered();
        return response.message;
      } catch (failure) {
        await attempts.waitAfter(call.signal.reason ?? failure, server);
      } finally {
        server.end(call);
      }
    }
  }

  /** Any streaming RPC. If it breaks, `init` is asked for the request that carries on. */
  async *stream<I extends DescMessage, O extends DescMessage>(
    method: DescMethodServerStreaming<I, O>,
    init: () => NoInfer<MessageInitShape<I>>,
    { token, signal, finished = () => true, shared }: StreamOptions = {},
  ): AsyncGenerator<MessageShape<O>, void> {
    const headers = bearer(token || this.#apiKey);
    const attempts = new Attempts(this.#contact, signal);
    for (;;) {
      const request = only(prepared(method.input, init()));
      // Leaving a loop over a Connect stream does not end the call. Only its signal does.
      const server = this.#contact.current;
      const leaving = server.begin();
      const either = signal ? AbortSignal.any([signal, leaving.signal]) : leaving.signal;
      try {
        const transport = this.#transportTo(server, shared);
        const opened = transport.stream(method, either, undefined, headers, request);
        for await (const response of (await unlessAborted(opened, either)).message) {
          server.heard();
          attempts.answered();
          yield response;
        }
        if (!finished()) throw endedEarly();
        return;
      } catch (failure) {
        await attempts.waitAfter(leaving.signal.reason ?? failure, server);
      } finally {
        server.end(leaving);
      }
    }
  }

  #transportTo(server: Server, shared = false): Transport {
    return ((shared || this.#usesSockets) && server.shared?.transport) || server.transport;
  }
}

function overFetch(url: string): Transport {
  if (!/^(https?:\/)?\//.test(url)) {
    throw new TypeError(`a server's URL is like "http://127.0.0.1:8080", not "${url}"`);
  }
  return createConnectTransport({ baseUrl: url, useBinaryFormat: true });
}

export function randomId(): string {
  // randomUUID is missing from pages that are not on HTTPS or loopback.
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** The request, made safe to send twice. */
function prepared<I extends DescMessage>(schema: I, init: MessageInitShape<I>) {
  const request = { ...create(schema, init) };
  if ("requestId" in request && request.requestId === "") request.requestId = randomId();
  checkEncodable(schema, request);
  return request as MessageInitShape<I>;
}

function bearer(credential = ""): Record<string, string> {
  const trimmed = credential.trim();
  if (/[^ -~]/.test(trimmed)) {
    const message = "that is not a token or an API key: it has characters that none has";
    throw new CardhallError(Code.Unauthenticated, "BAD_CREDENTIALS", message);
  }
  return trimmed ? { authorization: `Bearer ${trimmed}` } : {};
}
