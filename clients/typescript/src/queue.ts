/** Values that are pushed by callbacks and read by one loop. */
export class Queue<T> implements AsyncIterable<T> {
  #values: T[] = [];
  #end: { failure?: unknown } | undefined;
  #wake: (() => void) | undefined;

  push(value: T): void {
    this.#values.push(value);
    this.#wake?.();
  }

  /** The loop ends once it has read what was pushed. */
  close(): void {
    this.#end ??= {};
    this.#wake?.();
  }

  /** The loop throws once it has read what was pushed. */
  fail(failure: unknown): void {
    this.#end ??= { failure };
    this.#wake?.();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<T, void> {
    while (this.#values.length > 0 || !this.#end) {
      if (this.#values.length > 0) yield* this.#values.splice(0);
      else await new Promise<void>((wake) => (this.#wake = wake));
    }
    if ("failure" in this.#end) throw this.#end.failure;
  }
}
