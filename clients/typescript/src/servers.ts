import { Code, ConnectError, type Transport } from "@connectrpc/connect";
import { CardhallError } from "./errors.js";
import type { SharedTransport } from "./shared-transport.js";
import { GameService } from "./v1/index.js";

/** One address, several with commas between them, or a list. */
export type Addresses = string | readonly string[];

export function listed(addresses: Addresses): string[] {
  const found = [addresses].flat().flatMap((each) => each.split(",").map((it) => it.trim()));
  if (!found.some(Boolean)) throw new TypeError("no server's address was given");
  return found.filter(Boolean);
}

/** A server, and the calls that wait on it. They are ended if it falls silent. */
export class Server {
  readonly #calls = new Set<AbortController>();
  #timer: ReturnType<typeof setInterval> | undefined;
  #quiet = false;
  #probe: AbortController | undefined;

  constructor(
    readonly address: string,
    readonly transport: Transport,
    private readonly silenceMs: number,
    readonly shared?: SharedTransport,
  ) {}

  /** For one try of a call, which must be given to `end`. */
  begin(): AbortController {
    const call = new AbortController();
    if (this.#calls.add(call).size === 1 && Number.isFinite(this.silenceMs)) {
      this.#quiet = true;
      this.#timer = setInterval(() => this.#check(), this.silenceMs / 2);
    }
    return call;
  }

  end(call: AbortController): void {
    call.abort();
    if (this.#calls.delete(call) && this.#calls.size === 0) {
      clearInterval(this.#timer);
      this.heard();
    }
  }

  heard(): void {
    this.#quiet = false;
    this.#probe?.abort();
    this.#probe = undefined;
  }

  // A stream may rightly be silent for hours, and `fetch` has no pings, so it takes a call to tell.
  #check(): void {
    if (this.#probe) {
      const silent = new CardhallError(Code.Unavailable, "", "the server has fallen silent");
      for (const call of this.#calls) call.abort(silent);
      this.heard();
    } else if (this.#quiet) {
      const probe = new AbortController();
      this.#probe = probe;
      this.transport.unary(GameService.method.listGames, probe.signal, undefined, {}, {}).then(
        () => this.heard(),
        // Even a refusal is a sign of life, and a broken connection ends the calls by itself.
        (error) => ConnectError.from(error).code === Code.Canceled || this.heard(),
      );
    }
    this.#quiet = true;
  }
}

/** A transport does not heed its signal while it is still connecting. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
