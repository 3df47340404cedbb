import {
  create,
  type DescMessage,
  fromJson,
  isMessage,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { anyPack, StructSchema } from "@bufbuild/protobuf/wkt";
import { Code } from "@connectrpc/connect";
import { CardhallError } from "./errors.js";
import * as v1 from "./v1/index.js";

/** A match id, a token or an invitation code; or what creating or joining returned. */
export type Target = string | v1.SeatAccess | v1.NewMatch;
/** One of an update's legal moves, its index, or any move. */
export type Choice = v1.LegalMove | number | v1.GameMove;
export type PlayerInit = MessageInitShape<typeof v1.PlayerSchema>;
/** A player, a built-in bot's name, or null to leave the seat open. */
export type Occupant = PlayerInit | string | null;
/** By the names that `listGames` gives, such as `{ min_run: 3 }`. */
export type Options = v1.GameOptions | Readonly<Record<string, boolean | number | string>>;

/** The match id to send, and the token. A token names its own match. */
export function locate(target: Target): { matchId: string; token?: string } {
  if (typeof target !== "string") {
    return { matchId: target.matchId, token: "token" in target ? target.token : target.ownerToken };
  }
  const isToken = /^(seat\.|owner\.|\w{16}-\w{16}$)/.test(target);
  return isToken ? { matchId: "", token: target } : { matchId: target };
}

export function seating(occupant: Occupant): v1.Seating {
  if (occupant === null) return create(v1.SeatingSchema);
  return create(v1.SeatingSchema, {
    occupant:
      typeof occupant === "string"
        ? { case: "bot", value: occupant }
        : { case: "player", value: occupant },
  });
}

export function moveRequest(update: v1.Update, choice: Choice): v1.SubmitMoveRequest {
  const { matchId, moveNumber } = update;
  const number = isMessage(choice, v1.LegalMoveSchema) ? choice.range?.lowest : undefined;
  const request = { matchId, moveNumber, choice: choiceOf(choice), number };
  return create(v1.SubmitMoveRequestSchema, request);
}

/** Narrows a move that has a range to one number. Any other answers with its lowest. */
export function withNumber(move: v1.LegalMove, number: number): v1.LegalMove {
  const range = { lowest: number, highest: number, name: move.range?.name };
  return { ...move, range: create(v1.NumberRangeSchema, range) };
}

function choiceOf(choice: Choice): v1.SubmitMoveRequest["choice"] {
  if (typeof choice === "number") return { case: "index", value: choice };
  if (isMessage(choice, v1.LegalMoveSchema)) return { case: "index", value: choice.index ?? 0 };
  if (isMessage(choice, v1.GameMoveSchema)) return { case: "move", value: choice };
  throw new TypeError(`a move is a LegalMove, its index or a GameMove, not ${String(choice)}`);
}

/** Connect would report a bad value like a broken connection. */
export function checkEncodable<D extends DescMessage>(schema: D, request: MessageShape<D>): void {
  try {
    toBinary(schema, request);
  } catch (error) {
    throw new CardhallError(Code.InvalidArgument, "BAD_REQUEST", (error as Error).message);
  }
}

export function gameOptions(gameId: string, options?: Options): v1.GameOptions | undefined {
  if (options === undefined || isMessage(options, v1.GameOptionsSchema)) return options;
  const game = v1.GameOptionsSchema.fields.find(({ name }) => name === gameId.replaceAll("-", "_"));
  if (!game?.message || !game.oneof || game.name === "plug_in") return optionsByName(options);
  for (const [option, value] of Object.entries(options)) {
    try {
      fromJson(game.message, { [option]: value });
    } catch {
      const known = game.message.fields.map(({ name }) => name).join(", ");
      const message = `${gameId} cannot take ${option}: ${value}; its options are ${known}`;
      throw new CardhallError(Code.InvalidArgument, "BAD_OPTION", message, { option });
    }
  }
  return fromJson(v1.GameOptionsSchema, { [game.name]: options });
}

/** For a game whose messages this client does not have. The server checks them. */
function optionsByName(options: Readonly<Record<string, boolean | number | string>>) {
  const value = anyPack(StructSchema, fromJson(StructSchema, { ...options }));
  return create(v1.GameOptionsSchema, { game: { case: "plugIn", value } });
}
