/** The page's client, and the ways in which a screen waits on it. */

import { CardhallError, Client } from "cardhall-client";
import * as v1 from "cardhall-client/v1";
import { type Inputs, useEffect, useState } from "preact/hooks";
import { apiKey, useStored } from "./storage";

export const POLL_MS = 2000;

const connectionEvents = new EventTarget();
let connected = true;

function connect(apiKey?: string): Client {
  const made: Client = new Client(new URL(".", location.href).href, {
    apiKey,
    // A person may wait as long as they like, and is told meanwhile.
    retry: { patienceMs: Infinity, firstContactMs: Infinity },
    onConnectionChange(trouble) {
      connected = !trouble;
      connectionEvents.dispatchEvent(new Event("change"));
      // The calls that met the trouble may end with their screen, and then none would see it pass.
      if (trouble) setTimeout(() => connected || made.listGames().catch(() => {}), POLL_MS);
    },
  });
  return made;
}

/** A call that is given a token sends that in place of the API key. */
export let client = connect(apiKey.get());

/** Every screen loads its data again, and keeps what was typed into it. */
export function setApiKey(key: string): void {
  client = connect(key);
  apiKey.set(key);
}

export function useConnected(): boolean {
  const [state, setState] = useState(connected);
  useEffect(() => {
    const read = () => setState(connected);
    read();
    connectionEvents.addEventListener("change", read);
    return () => connectionEvents.removeEventListener("change", read);
  }, []);
  return state;
}

/** It needs no key, and a bad one must not keep a player from an invitation or a seat. */
export function loadCatalog(): Promise<v1.ListGamesResponse> {
  return connect().call(v1.GameService.method.listGames, {});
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
  const key = useStored(apiKey.get);
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const follow = async () => {
      for await (const value of open(signal)) {
        if (signal.aborted) return;
        setState({ value });
      }
    };
    follow().catch((error) => signal.aborted || setState(({ value }) => ({ value, error })));
    return () => controller.abort();
  }, [key, ...inputs]);
  return state;
}

export function useLoaded<T>(load: (signal: AbortSignal) => Promise<T>, inputs: Inputs): Loaded<T> {
  return useStream(async function* (signal) {
    yield await load(signal);
  }, inputs);
}

/**
 * For all that the client's socket does not carry. A stream of it would hold one of the six
 * connections that a browser allows to a server, so a seventh tab would hang.
 */
export function usePolled<T>(load: (signal: AbortSignal) => Promise<T>, inputs: Inputs): Loaded<T> {
  return useStream(async function* (signal) {
    for (;;) {
      yield await load(signal);
      do await delay(POLL_MS);
      while (document.hidden && !signal.aborted);
    }
  }, inputs);
}

/** Something that a person asks for: whether it is under way, and why it failed with this key. */
export function useCommand() {
  const [state, setState] = useState<{ busy: boolean; error?: unknown; key?: string }>({
    busy: false,
  });
  const key = useStored(apiKey.get);
  const [screen] = useState(() => new AbortController());
  useEffect(() => () => screen.abort(), []);
  /** The signal tells the command that its screen has been left. */
  async function run(command: (signal: AbortSignal) => Promise<unknown>) {
    setState({ busy: true });
    try {
      await command(screen.signal);
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error, key });
    }
  }
  return { busy: state.busy, error: state.key === key ? state.error : undefined, run };
}

export function reasonOf(error: unknown): string {
  return error instanceof CardhallError ? error.reason : "";
}

export function delay(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
