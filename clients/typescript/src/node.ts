import { readFileSync } from "node:fs";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { type Bot, Client, type ClientOptions, type TournamentOptions } from "./index.js";

export * from "./index.js";

export interface GrpcOptions extends Omit<ClientOptions, "transport"> {
  /** True to trust the usual authorities, or the PEM of the one to trust. */
  tls?: boolean | string;
}

/** A client of the server's gRPC port, which carries any number of matches on one connection. */
export function connect(address = "127.0.0.1:50051", options: GrpcOptions = {}): Client {
  const { tls } = options;
  const baseUrl = `${tls ? "https" : "http"}://${address}`;
  if (address.includes("/") || !URL.canParse(baseUrl)) {
    throw new TypeError(`a gRPC address is like "127.0.0.1:50051", not "${address}"`);
  }
  const transport = createGrpcTransport({
    baseUrl,
    nodeOptions: typeof tls === "string" ? { ca: tls } : {},
    // A stream may rightly be silent for hours, so only pings can show that the server is gone.
    pingIntervalMs: 20_000,
    pingTimeoutMs: 10_000,
  });
  return new Client(address, { ...options, transport });
}

/**
 * Plays whatever CARDHALL_TOKEN is for, a seat or a tournament, on the server at CARDHALL_SERVER.
 * CARDHALL_TLS=1 connects with TLS, and CARDHALL_TLS_CA names the file of an authority to trust.
 */
export async function runBot(bot: Bot, options: TournamentOptions = {}): Promise<void> {
  const { CARDHALL_SERVER, CARDHALL_TOKEN, CARDHALL_TLS = "", CARDHALL_TLS_CA } = process.env;
  const token = CARDHALL_TOKEN?.trim() ?? "";
  const tls = CARDHALL_TLS_CA
    ? readFileSync(CARDHALL_TLS_CA, "utf8")
    : /^(1|true|yes|on)$/i.test(CARDHALL_TLS);
  const client = connect(CARDHALL_SERVER || undefined, { tls });
  if (token.startsWith("entrant.")) await client.playTournament(bot, token, options);
  else if (token.startsWith("seat.")) await client.play(bot, token, options);
  else throw new Error('set CARDHALL_TOKEN to a token that begins "seat." or "entrant."');
}
