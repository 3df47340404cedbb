import { readFileSync } from "node:fs";
import { type GrpcOptions, grpcTransport } from "./grpc.js";
import {
  type Addresses,
  type Bot,
  Client,
  type ClientOptions,
  type TournamentOptions,
} from "./index.js";

export { type GrpcOptions, grpcTransport } from "./grpc.js";
export * from "./index.js";

/** A client of the server's gRPC port, which carries any number of matches on one connection. */
export function connect(
  address: Addresses = "127.0.0.1:50051",
  options: Omit<ClientOptions, "transport" | "webSocket" | "bidirectional"> & GrpcOptions = {},
): Client {
  const transport = (each: string) => grpcTransport(each, options);
  return new Client(address, { ...options, transport, bidirectional: true });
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
