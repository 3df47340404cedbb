import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { cameTooLate, endedEarly, refusalOf } from "./errors.js";
import type { Link, OpenLink } from "./links.js";
import { Queue } from "./queue.js";
import * as v1 from "./v1/index.js";

type Command = MessageInitShape<typeof v1.PlayCommandSchema>;

/** The commands and replies that have one tag. A refusal is thrown. */
export interface Lane {
  readonly replies: Queue<v1.PlayReply>;
  readonly isWatch: boolean;
  /** The highest move number to have arrived. */
  latestMove: number;
  /** For a seat's watch. Only a refusal is reported, and not that of a late move. */
  move(move: v1.PlayCommand_Move): void;
}

/** In Node, what has arrived is read, and the seats that it wakes move, before this calls back. */
export const soon = globalThis.setImmediate ?? queueMicrotask;

const COMMANDS_IN_A_REQUEST = 1000;

/** One `Play` stream, shared by many watches and moves. Unless held, it closes with the last. */
export class PlayStream {
  state: "opening" | "open" | "closed" = "opening";
  wasOpened = false;
  readonly #link: Link;
  readonly #lanes = new Map<number, Lane>();
  readonly #unsent: Command[] = [];
  #lastTag = 0;

  constructor(
    open: OpenLink,
    private readonly isHeld: () => boolean,
  ) {
    this.#link = open({
      opened: () => {
        [this.state, this.wasOpened] = ["open", true];
        this.#flush();
      },
      received: (response) => this.#receive(response),
      broke: (failure) => this.#close(failure),
    });
  }

  /** Sends a command, whose lane lasts until `signal` aborts. */
  begin(kind: Command["kind"], signal: AbortSignal): Lane {
    const [tag, replies] = [++this.#lastTag, new Queue<v1.PlayReply>()];
    const isWatch = kind?.case === "watch";
    const move: Lane["move"] = (value) => {
      if (this.#lanes.has(tag)) this.#send({ tag, kind: { case: "move", value } });
    };
    const lane = { replies, isWatch, latestMove: 0, move };
    this.#lanes.set(tag, lane);
    this.#send({ tag, kind });
    const leave = () => {
      replies.fail(signal.reason);
      if (!this.#lanes.delete(tag)) return;
      if (isWatch) this.#send({ tag, kind: { case: "unwatch", value: {} } });
      this.closeIfUnused();
    };
    if (signal.aborted) leave();
    else signal.addEventListener("abort", leave, { once: true });
    return lane;
  }

  closeIfUnused(): void {
    if (this.state === "closed" || this.#lanes.size > 0 || this.isHeld()) return;
    this.#close(endedEarly());
  }

  #send(command: Command): void {
    if (this.#unsent.push(command) === 1) soon(() => this.#flush());
  }

  #flush(): void {
    while (this.state === "open" && this.#unsent.length > 0) {
      const commands = this.#unsent.splice(0, COMMANDS_IN_A_REQUEST);
      this.#link.send(create(v1.PlayRequestSchema, { commands }));
    }
  }

  #receive({ replies, error }: v1.PlayResponse): void {
    for (const reply of replies) {
      const [lane, { kind }] = [this.#lanes.get(reply.tag), reply];
      if (!lane) continue;
      if (kind.case === "update") lane.latestMove = kind.value.moveNumber ?? 0;
      if (kind.case !== "refusal") {
        if (kind.case === "update" || !lane.isWatch) lane.replies.push(reply);
      } else if (!(lane.isWatch && cameTooLate(kind.value))) {
        lane.replies.fail(refusalOf(kind.value));
      }
    }
    if (error) this.#close(refusalOf(error));
  }

  #close(failure: unknown): void {
    this.#flush();
    this.state = "closed";
    this.#link.close();
    for (const { replies } of this.#lanes.values()) replies.fail(failure);
    this.#lanes.clear();
  }
}
