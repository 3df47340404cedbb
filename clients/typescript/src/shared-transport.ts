import { create } from "@bufbuild/protobuf";
import { Code, type Transport } from "@connectrpc/connect";
import { CardhallError, endedEarly } from "./errors.js";
import type { OpenLink } from "./links.js";
import { PlayStream, soon } from "./play-stream.js";
import { checkEncodable } from "./requests.js";
import * as v1 from "./v1/index.js";

const { submitMove, watchMatch } = v1.MatchService.method;

type Credentials = Readonly<Record<string, string>>;

/** On a shared stream, a seat's update comes with the cheapest way to answer it. */
export type WatchResponse = v1.WatchMatchResponse & {
  move?: (request: v1.SubmitMoveRequest) => void;
  /** Whether a later move has arrived already. */
  isOvertaken?: boolean;
};

/**
 * Carries `WatchMatch` calls on one `Play` stream, and `SubmitMove` calls too while it is open.
 * Other calls go by the plain transport, and so do these if no stream can be opened.
 */
export class SharedTransport {
  #stream: PlayStream | undefined;
  #holds = 0;
  #hasEverOpened = false;
  #isUnavailable = false; // As behind a proxy that passes no WebSockets.

  constructor(
    private readonly plain: Transport,
    private readonly open: OpenLink,
  ) {}

  get isOpen(): boolean {
    return this.#stream?.state === "open";
  }

  /** Keeps the stream open while nothing is watched, until `signal` aborts. */
  hold(signal: AbortSignal): void {
    this.#holds++;
    signal.addEventListener("abort", () => {
      this.#holds--;
      this.#stream?.closeIfUnused();
    });
  }

  /** Only the `message` of a response is filled in. */
  readonly transport = {
    unary: async (method, signal, timeoutMs, headers, request) => {
      const token = tokenIn(headers as Credentials);
      if (!(isMethod(method, submitMove) && token && signal && this.isOpen)) {
        return this.plain.unary(method, signal, timeoutMs, headers, request);
      }
      const move = { token, request: request as v1.SubmitMoveRequest };
      return { message: await this.#move(move, signal, timeoutMs) };
    },
    stream: async (method, signal, timeoutMs, headers, requests) => {
      if (!(isMethod(method, watchMatch) && signal)) {
        return this.plain.stream(method, signal, timeoutMs, headers, requests);
      }
      const watches = requests as AsyncIterable<v1.WatchMatchRequest>;
      return { message: this.#watch(watches, headers as Credentials, signal) };
    },
  } as Transport;

  async #move(
    move: { token: string; request: v1.SubmitMoveRequest },
    signal: AbortSignal,
    timeoutMs = Infinity,
  ): Promise<v1.SubmitMoveResponse> {
    const late = new AbortController();
    const giveUp = () => late.abort(new CardhallError(Code.DeadlineExceeded, "", "no answer"));
    const timer = timeoutMs > 0 && timeoutMs < 2 ** 31 ? setTimeout(giveUp, timeoutMs) : undefined;
    try {
      const either = AbortSignal.any([signal, late.signal]);
      const { replies } = this.#current().begin({ case: "move", value: move }, either);
      for await (const { kind } of replies) {
        if (kind.case === "moveAccepted") return kind.value;
      }
      throw endedEarly();
    } finally {
      clearTimeout(timer);
      late.abort();
    }
  }

  async *#watch(
    requests: AsyncIterable<v1.WatchMatchRequest>,
    headers: Credentials,
    signal: AbortSignal,
  ): AsyncGenerator<WatchResponse, void> {
    for await (const request of requests) {
      if (!this.#isUnavailable) {
        let stream: PlayStream | undefined;
        try {
          stream = this.#current(); // A page's security policy can make this throw.
          const { matchId, options } = request;
          const token = tokenIn(headers);
          const lane = stream.begin({ case: "watch", value: { matchId, options, token } }, signal);
          const move = (request: v1.SubmitMoveRequest) => {
            checkEncodable(v1.SubmitMoveRequestSchema, request); // Or it would fail a whole batch.
            lane.move(create(v1.PlayCommand_MoveSchema, { token, request }));
          };
          for await (const { kind } of lane.replies) {
            if (kind.case !== "update") continue;
            const update = kind.value;
            // Chances to react pass by themselves, so several may have queued behind a slow bot.
            if (update.reaction) await new Promise<void>((resolve) => soon(resolve));
            const isOvertaken = (update.moveNumber ?? 0) < lane.latestMove;
            yield { $typeName: "cardhall.v1.WatchMatchResponse", update, move, isOvertaken };
            if (update.outcome) return;
          }
        } catch (failure) {
          if (this.#hasEverOpened || stream?.wasOpened || signal.aborted) throw failure;
        }
      }
      yield* this.#watchPlainly(request, headers, signal);
    }
  }

  async *#watchPlainly(
    request: v1.WatchMatchRequest,
    headers: Credentials,
    signal: AbortSignal,
  ): AsyncGenerator<v1.WatchMatchResponse, void> {
    try {
      const opened = await this.plain.stream(watchMatch, signal, undefined, headers, only(request));
      this.#isUnavailable = true; // The server is there, so it was the stream that it lacked.
      yield* opened.message;
    } catch (failure) {
      if (!signal.aborted) this.#isUnavailable = false;
      throw failure;
    }
  }

  #current(): PlayStream {
    if (!this.#stream || this.#stream.state === "closed") {
      this.#hasEverOpened ||= this.#stream?.wasOpened ?? false;
      this.#stream = new PlayStream(this.open, () => this.#holds > 0);
    }
    return this.#stream;
  }
}

function isMethod(method: unknown, wanted: unknown): boolean {
  return method === wanted;
}

function tokenIn({ authorization = "" }: Credentials): string {
  return authorization.replace("Bearer ", "");
}

export async function* only<T>(value: T): AsyncGenerator<T> {
  yield value;
}
