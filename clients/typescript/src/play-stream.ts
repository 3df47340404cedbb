import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { refusalOf } from "./errors.js";
import type { Link, OpenLink } from "./links.js";
import { Queue } from "./queue.js";
import * as v1 from "./v1/index.js";

type Command = MessageInitShape<typeof v1.PlayCommandSchema>;

const COMMANDS_IN_A_REQUEST = 1000;

/** One `Play` stream, shared by many watches and moves. It closes when the last of them ends. */
export class PlayStream {
  state: "opening" | "open" | "closed" = "opening";
  wasOpened = false;
  readonly #link: Link;
  readonly #replies = new Map<number, Queue<v1.PlayReply>>();
  readonly #unsent: Command[] = [];
  #lastTag = 0;

  constructor(open: OpenLink) {
    this.#link = open({
      opened: () => {
        [this.state, this.wasOpened] = ["open", true];
        this.#flush();
      },
      received: (response) => this.#receive(response),
      broke: (failure) => this.#close(failure),
    });
  }

  /** Sends a command, and gives its replies until `signal` aborts. A refusal is thrown. */
  replies(kind: Command["kind"], signal: AbortSignal): AsyncIterable<v1.PlayReply> {
    const [tag, replies] = [++this.#lastTag, new Queue<v1.PlayReply>()];
    this.#replies.set(tag, replies);
    this.#send({ tag, kind });
    const leave = () => {
      replies.fail(signal.reason);
      if (!this.#replies.delete(tag)) return;
      if (kind?.case === "watch") this.#send({ tag, kind: { case: "unwatch", value: {} } });
      if (this.#replies.size === 0) this.#close(signal.reason);
    };
    if (signal.aborted) leave();
    else signal.addEventListener("abort", leave, { once: true });
    return replies;
  }

  #send(command: Command): void {
    if (this.#unsent.push(command) === 1) queueMicrotask(() => this.#flush());
  }

  #flush(): void {
    while (this.state === "open" && this.#unsent.length > 0) {
      const commands = this.#unsent.splice(0, COMMANDS_IN_A_REQUEST);
      this.#link.send(create(v1.PlayRequestSchema, { commands }));
    }
  }

  #receive({ replies, error }: v1.PlayResponse): void {
    for (const reply of replies) {
      const queue = this.#replies.get(reply.tag);
      if (reply.kind.case === "refusal") queue?.fail(refusalOf(reply.kind.value));
      else queue?.push(reply);
    }
    if (error) this.#close(refusalOf(error));
  }

  #close(failure: unknown): void {
    this.#flush();
    this.state = "closed";
    this.#link.close();
    for (const replies of this.#replies.values()) replies.fail(failure);
    this.#replies.clear();
  }
}
