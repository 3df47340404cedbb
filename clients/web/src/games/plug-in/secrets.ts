/** A log is described as a spectator saw it, with the rest of each line set apart. */

import { clone } from "@bufbuild/protobuf";
import * as v1 from "cardhall-client/v1";
import type { MatchEvent } from "../../table/table-state";

/** A logged event in the words that this seat was told, or with "all" in full. */
export function toldTo(viewer: number | "all" | undefined, event: MatchEvent): MatchEvent {
  const knows = (seats: (number | undefined)[]) => viewer === "all" || seats.includes(viewer ?? -1);
  if (event.case === "moveMade" && event.value.move?.description?.secretLabel) {
    const value = clone(v1.MoveMadeSchema, event.value);
    const told = value.move?.description;
    if (told && knows([value.seat])) told.label = told.secretLabel;
    return { ...event, value };
  }
  if (event.case === "gameEvent" && event.value.description?.secretText) {
    const value = clone(v1.GameEventSchema, event.value);
    const told = value.description;
    if (told && knows(told.secretSeats)) told.text = told.secretText;
    return { ...event, value };
  }
  return event;
}
