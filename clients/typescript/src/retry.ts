import { asCardhallError, CardhallError } from "./errors.js";
import type { Server } from "./servers.js";

export interface Retry {
  /** How long to go on trying a server that has stopped answering. May be Infinity. */
  patienceMs: number;
  /** The same for one that has never answered, as a wrong address won't. */
  firstContactMs: number;
  firstDelayMs: number;
  longestDelayMs: number;
  /** For each try of a call that is not a stream. */
  timeoutMs: number;
  /** How long one of several servers may give no sign of life before it is left. */
  silenceMs: number;
}

export const DEFAULT_RETRY: Readonly<Retry> = {
  patienceMs: 120_000,
  firstContactMs: 2_000,
  firstDelayMs: 50,
  longestDelayMs: 2_000,
  timeoutMs: 30_000,
  silenceMs: 4_000,
};

// After this long with no failure, delays start from the shortest again.
const CALM_MS = 10_000;

/** Is given the failure when calls begin to be retried, and nothing when an answer comes again. */
export type ConnectionListener = (trouble: CardhallError | undefined) => void;

/** "connecting" lasts until the first answer, and "reconnecting" while calls are being retried. */
export type ConnectionState = "connecting" | "connected" | "reconnecting";

/** What a client's calls share: the policy, the server in use, and whether it is answering. */
export class Contact {
  made = false;
  #troubled = false;
  #current = 0;

  constructor(
    readonly servers: readonly Server[],
    readonly retry: Retry,
    private readonly listener?: ConnectionListener,
  ) {}

  get current(): Server {
    return this.servers[this.#current] as Server;
  }

  get state(): ConnectionState {
    if (!this.made) return "connecting";
    return this.#troubled ? "reconnecting" : "connected";
  }

  /** Many calls fail together, and only the first of them moves the client on. */
  leave(server: Server): void {
    if (server === this.current) this.#current = (this.#current + 1) % this.servers.length;
  }

  report(trouble: CardhallError | undefined): void {
    if (this.#troubled === (trouble !== undefined)) return;
    this.#troubled = !this.#troubled;
    this.listener?.(trouble);
  }
}

/** The tries of one call. */
export class Attempts {
  #failingSince: number | undefined;
  readonly #lastFailures = new Map<Server, number>();
  #delay = 0;

  constructor(
    private readonly contact: Contact,
    private readonly signal?: AbortSignal,
  ) {}

  answered(): void {
    this.contact.made = true;
    this.contact.report(undefined);
    this.#failingSince = undefined;
  }

  /** Waits for the next try, or throws if there is to be none. */
  async waitAfter(failure: unknown, server: Server): Promise<void> {
    this.signal?.throwIfAborted();
    const error = asCardhallError(failure);
    if (error.reason) this.contact.made = true;
    if (!error.retryable) {
      this.contact.report(undefined);
      throw error;
    }
    this.contact.report(error);
    if (error.reason !== "WATCHER_TOO_SLOW") this.contact.leave(server); // No fault of the server's.
    const now = performance.now();
    if (now - Math.max(...this.#lastFailures.values()) > CALM_MS) this.#delay = 0;
    this.#lastFailures.set(server, now);
    this.#checkPatience(error, now);
    await sleep(this.#nextDelay(now), this.signal);
  }

  #checkPatience(error: CardhallError, now: number): void {
    const { servers, made, retry } = this.contact;
    const mayBeRight = made || this.#lastFailures.size < servers.length;
    const patience = Math.min(retry.patienceMs, mayBeRight ? Infinity : retry.firstContactMs);
    this.#failingSince ??= now;
    if (now - this.#failingSince < patience) return;
    if (error.reason) throw error;
    const addresses = servers.map((server) => server.address).join(" or ");
    const message = `no answer from a server at ${addresses} (${error.message})`;
    throw new CardhallError(error.code, "", message);
  }

  #nextDelay(now: number): number {
    const { firstDelayMs, longestDelayMs } = this.contact.retry;
    this.#delay = Math.min(Math.max(firstDelayMs, 2 * this.#delay), longestDelayMs);
    const delay = (this.#delay * (1 + Math.random())) / 2; // Or all clients would return at once.
    // The delay is between two tries of one server, so another is tried at once.
    return Math.max(0, delay - (now - (this.#lastFailures.get(this.contact.current) ?? -Infinity)));
  }
}

function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      signal?.aborted ? reject(signal.reason) : resolve();
    };
    const timer = setTimeout(wake, ms);
    signal?.addEventListener("abort", wake);
    if (signal?.aborted) wake();
  });
}
