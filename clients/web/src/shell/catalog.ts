import { create, createFileRegistry, fromBinary, toJson } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import * as v1 from "cardhall-client/v1";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { range } from "../text";

/** The server's games and bots. */
export const Catalog = createContext(create(v1.ListGamesResponseSchema));

export function useGame(gameId: string): v1.Game | undefined {
  return useContext(Catalog).games.find(({ id }) => id === gameId);
}

export function useTitle(gameId: string): string {
  return useGame(gameId)?.title ?? gameId;
}

export type OptionValue = boolean | number | string;

export function defaultOf({ kind }: v1.Option): OptionValue {
  return kind.value?.defaultValue ?? false;
}

export function optionsByName(game: v1.Game, options: v1.GameOptions): Record<string, unknown> {
  const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, game.schema));
  const json = toJson(v1.GameOptionsSchema, options, { registry, useProtoFieldName: true });
  return Object.values(json ?? {})[0] ?? {};
}

/** Partners need equal teams. */
export function seatCountsOf({ minSeats, maxSeats, teamCount }: v1.Game): number[] {
  return range(maxSeats + 1).filter((count) => count >= minSeats && count % (teamCount || 1) === 0);
}
