import { asCardhallError, CardhallError } from "./errors.js";

export interface Retry {
  /** How long to go on trying a server that has stopped answering. May be Infinity. */
  patienceMs: number;
  /** The same for one that has never answered, as a wrong address won't. */
  firstContactMs: number;
  firstDelayMs: number;
  longestDelayMs: number;
  /** For each try of a call that is not a stream. */
  timeoutMs: number;
}

export const DEFAULT_RETRY: Readonly<Retry> = {
  patienceMs: 120_000,
  firstContactMs: 2_000,
  firstDelayMs: 50,
  longestDelayMs: 2_000,
  timeoutMs: 30_000,
};

// After this long with no failure, delays start from the shortest again.
const CALM_MS = 10_000;

/** Is given the failure when calls begin to be retried, and nothing when an answer comes again. */
export type ConnectionListener = (trouble: CardhallError | undefined) => void;

/** What a client's calls share: the policy, and whether the server is answering. */
export class Contact {
  made = false;
  #troubled = false;

  constructor(
    readonly address: string,
    readonly retry: Retry,
    private readonly listener?: ConnectionListener,
  ) {}

  report(trouble: CardhallError | undefined): void {
    if (this.#troubled === (trouble !== undefined)) return;
    this.#troubled = !this.#troubled;
    this.listener?.(trouble);
  }
}

/** The tries of one call. */
export class Attempts {
  #failingSince: number | undefined;
  #lastFailure = 0;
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
  async waitAfter(failure: unknown): Promise<void> {
    this.signal?.throwIfAborted();
    const error = asCardhallError(failure);
    if (error.reason) this.contact.made = true;
    if (!error.retryable) {
      this.contact.report(undefined);
      throw error;
    }
    this.contact.report(error);
    const now = performance.now();
    this.#checkPatience(error, now);
    await sleep(this.#nextDelay(now), this.signal);
  }

  #checkPatience(error: CardhallError, now: number): void {
    const { address, made, retry } = this.contact;
    const patience = made ? retry.patienceMs : Math.min(retry.patienceMs, retry.firstContactMs);
    this.#failingSince ??= now;
    if (now - this.#failingSince < patience) return;
    if (error.reason) throw error;
    const message = `no answer from a server at ${address} (${error.message})`;
    throw new CardhallError(error.code, "", message);
  }

  #nextDelay(now: number): number {
    const { firstDelayMs, longestDelayMs } = this.contact.retry;
    if (now - this.#lastFailure > CALM_MS) this.#delay = 0;
    this.#lastFailure = now;
    this.#delay = Math.min(Math.max(firstDelayMs, 2 * this.#delay), longestDelayMs);
    return (this.#delay * (1 + Math.random())) / 2; // Or all clients would return at once.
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
