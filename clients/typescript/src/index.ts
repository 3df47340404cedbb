export { Code } from "@connectrpc/connect";
export type { Bot, Turn } from "./bots.js";
export * from "./client.js";
export type { Abortable, CallOptions, ClientOptions, StreamOptions } from "./connection.js";
export { CardhallError, type Reason } from "./errors.js";
export type { Choice, Occupant, Options, PlayerInit, Target } from "./requests.js";
export { withNumber } from "./requests.js";
export type { ConnectionListener, ConnectionState, Retry } from "./retry.js";
export type { Addresses } from "./servers.js";
