import { create } from "@bufbuild/protobuf";
import * as v1 from "cardhall-client/v1";
import { createContext } from "preact";
import { useContext } from "preact/hooks";

/** The server's games and bots. */
export const Catalog = createContext(create(v1.ListGamesResponseSchema));

export function useGame(gameId: string): v1.Game | undefined {
  return useContext(Catalog).games.find(({ id }) => id === gameId);
}

export function useTitle(gameId: string): string {
  return useGame(gameId)?.title ?? gameId;
}

export function defaultOf({ kind }: v1.Option): boolean | number {
  return kind.value?.defaultValue ?? false;
}
