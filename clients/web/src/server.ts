/** The page's one client, and the ways in which a screen waits on it. */

import { CardhallError, Client } from "cardhall-client";
import * as v1 from "cardhall-client/v1";
import { type Inputs, useEffect, useState } from "preact/hooks";
import { apiKey } from "./wallet";

const contact = new EventTarget();
let connected = true;

export const client = new Client(new URL(".", location.href).href, {
  apiKey: apiKey.get(),
  // A person may wait as long as they like, and is told meanwhile.
  retry: { patienceMs: Infinity, firstContactMs: Infinity },
  onConnectionChange(trouble) {
    connected = !trouble;
    contact.dispatchEvent(new Event("change"));
  },
});

export function useConnected(): boolean {
  const [state, setState] = useState(connected);
  useEffect(() => {
    const read = () => setState(connected);
    read();
    contact.addEventListener("change", read);
    return () => contact.removeEventListener("change", read);
  }, []);
  return state;
}

export function loadCatalog(): Promise<v1.ListGamesResponse> {
  return client.call(v1.GameService.method.listGames, {});
}

export interface Loaded<T> {
  value?: T;
  error?: unknown;
}

/** The latest value of a stream, which ends with the screen. It is kept while `inputs` change. */
export function useStream<T>(
  open: (signal: AbortSignal) => AsyncIterable<T>,
  inputs: Inputs,
): Loaded<T> {
  const [state, setState] = useState<Loaded<T>>({});
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    const follow = async () => {
      for await (const value of open(signal)) {
        if (signal.aborted) return;
        setState({ value });
      }
    };
    follow().catch((error) => signal.aborted || setState(({ value }) => ({ value, error })));
    return () => leaving.abort();
  }, inputs);
  return state;
}

export function useLoaded<T>(load: (signal: AbortSignal) => Promise<T>, inputs: Inputs): Loaded<T> {
  return useStream(async function* (signal) {
    yield await load(signal);
  }, inputs);
}

/** For the lists that the server has no stream of. */
export function usePolled<T>(load: (signal: AbortSignal) => Promise<T>, inputs: Inputs): Loaded<T> {
  return useStream(async function* (signal) {
    for (;;) {
      yield await load(signal);
      do await delay(3000);
      while (document.hidden && !signal.aborted);
    }
  }, inputs);
}

/** Something that a person asks for: whether it is under way, and why it last failed. */
export function useCommand() {
  const [state, setState] = useState<{ busy: boolean; error?: unknown }>({ busy: false });
  async function run(command: () => Promise<unknown>) {
    setState({ busy: true });
    try {
      await command();
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error });
    }
  }
  return { ...state, run };
}

export function reasonOf(error: unknown): string {
  return error instanceof CardhallError ? error.reason : "";
}

export function delay(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
