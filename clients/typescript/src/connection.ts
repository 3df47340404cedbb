import {
  create,
  type DescMessage,
  type DescMethodServerStreaming,
  type DescMethodUnary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { Code, type Transport } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { CardhallError, endedEarly } from "./errors.js";
import { Attempts, type ConnectionListener, Contact, DEFAULT_RETRY, type Retry } from "./retry.js";

export interface ClientOptions {
  apiKey?: string;
  retry?: Partial<Retry>;
  /** To tell a person that the connection is lost, and that it is back. */
  onConnectionChange?: ConnectionListener;
  /** Unset means binary Connect over `fetch`. */
  transport?: Transport;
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
}

/** Makes any call, with retries. A failed call is a CardhallError. */
export class Connection {
  readonly #transport: Transport;
  readonly #contact: Contact;
  readonly #apiKey: string | undefined;

  /** `url` is that of the server's HTTP port, such as "http://127.0.0.1:8080". */
  constructor(url: string, options: ClientOptions = {}) {
    const retry = { ...DEFAULT_RETRY, ...options.retry };
    this.#transport = options.transport ?? overFetch(url);
    this.#contact = new Contact(url, retry, options.onConnectionChange);
    this.#apiKey = options.apiKey;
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
      try {
        const response = await this.#transport.unary(method, signal, timeoutMs, headers, request);
        attempts.answered();
        return response.message;
      } catch (failure) {
        await attempts.waitAfter(failure);
      }
    }
  }

  /** Any streaming RPC. If it breaks, `init` is asked for the request that carries on. */
  async *stream<I extends DescMessage, O extends DescMessage>(
    method: DescMethodServerStreaming<I, O>,
    init: () => NoInfer<MessageInitShape<I>>,
    { token, signal, finished = () => true }: StreamOptions = {},
  ): AsyncGenerator<MessageShape<O>, void> {
    const headers = bearer(token || this.#apiKey);
    const attempts = new Attempts(this.#contact, signal);
    for (;;) {
      const request = only(prepared(method.input, init()));
      // Leaving a loop over a Connect stream does not end the call. Only its signal does.
      const leaving = new AbortController();
      const either = signal ? AbortSignal.any([signal, leaving.signal]) : leaving.signal;
      try {
        const call = await this.#transport.stream(method, either, undefined, headers, request);
        for await (const response of call.message) {
          attempts.answered();
          yield response;
        }
        if (!finished()) throw endedEarly();
        return;
      } catch (failure) {
        await attempts.waitAfter(failure);
      } finally {
        leaving.abort();
      }
    }
  }
}

function overFetch(url: string): Transport {
  if (!/^(https?:\/)?\//.test(url)) {
    throw new TypeError(`a server's URL is like "http://127.0.0.1:8080", not "${url}"`);
  }
  return createConnectTransport({ baseUrl: url, useBinaryFormat: true });
}

/** The request, made safe to send twice. */
function prepared<I extends DescMessage>(schema: I, init: MessageInitShape<I>) {
  const request = { ...create(schema, init) };
  if ("requestId" in request && request.requestId === "") {
    // randomUUID is missing from pages that are not on HTTPS or loopback.
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    request.requestId = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  }
  try {
    toBinary(schema, request); // Connect would report a bad value like a broken connection.
  } catch (error) {
    throw new CardhallError(Code.InvalidArgument, "BAD_REQUEST", (error as Error).message);
  }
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

async function* only<T>(value: T): AsyncGenerator<T> {
  yield value;
}
