/** Players' and entrants' names, which anybody may choose, made so that each can be told apart. */

import type * as v1 from "cardhall-client/v1";
import { capitalize } from "./text";

/** What to call the player in a seat. */
export type Names = (seat: number | undefined) => string;

const MAX_SHORT_NAME = 16;

// These would turn round the text that follows a name.
const DIRECTION_MARKS = /[\u202a-\u202e\u2066-\u2069]/g;
const NOT_DRAWN = /[\p{C}\p{M}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;
// Digits, and Greek and Cyrillic letters, over the Latin letters that they resemble.
const LOOKALIKES = "01i|αβεζηικμνορτυχаветкмнорсухѕіј";
const RESEMBLED = "olllabezhlkmnoptyxabetkmhopcyxslj";

export function namesOf(seats: readonly v1.Seat[], viewer?: number): Names {
  const given = seats.map(({ name, bot }, seat) => {
    const chosen = name !== bot && visible(name);
    return seat === viewer ? "You" : chosen || capitalize(bot) || `Player ${seat + 1}`;
  });
  const numbered = toldApart(given, "seat", ["You"]);
  return (seat = -1) => (seat === viewer ? "You" : (numbered[seat] ?? "Nobody"));
}

/** By entrant number. */
export function entrantNames(standings: readonly v1.Standing[]): Names {
  const given = standings
    .toSorted((a, b) => (a.entrant ?? 0) - (b.entrant ?? 0))
    .map(({ name }, entrant) => visible(name) || `Entrant ${entrant + 1}`);
  const numbered = toldApart(given, "entrant");
  return (entrant = -1) => numbered[entrant] ?? "Nobody";
}

/** A name in full. It wraps at spaces and separators, and inside a word only as a last resort. */
export function Name({ children }: { children: string }) {
  const [given = "", number] = children.split(/(?<= )(?=\((?:seat|entrant) \d+\)$)/);
  const parts = given.split(/(?<=[_./:])/);
  return (
    <bdi class={isLong(children) ? "name long" : "name"}>
      {parts.flatMap((part) => [part, <wbr key={part} />])}
      {number && <span class="unbroken">{number}</span>}
    </bdi>
  );
}

/** Several names. One that does not fit on the rest of a line starts the next. */
export function NameList({ names, separator }: { names: string[]; separator: string }) {
  return (
    <p class="name-list">
      {names.flatMap((name, at) => [
        <span key={name}>
          <Name>{name}</Name>
          {at < names.length - 1 && <small>{separator}</small>}
        </span>,
        " ",
      ])}
    </p>
  );
}

export function isLong(name: string): boolean {
  return name.length > MAX_SHORT_NAME;
}

function visible(name: string): string {
  return appearance(name) && name.replace(DIRECTION_MARKS, "").trim();
}

function toldApart(names: string[], noun: string, reserved: string[] = []): string[] {
  const looks = [...names, ...reserved].map(appearance);
  const alike = names.map((_, at) => looks.some((it, other) => other !== at && it === looks[at]));
  // A name could imitate another's number.
  const everybody = alike.includes(true) && looks.some((it) => it.includes(appearance(`(${noun}`)));
  return names.map((name, at) => (everybody || alike[at] ? `${name} (${noun} ${at + 1})` : name));
}

function appearance(name: string): string {
  const drawn = [...name.normalize("NFKD").toLowerCase().replace(NOT_DRAWN, "")];
  return drawn.map((letter) => RESEMBLED[LOOKALIKES.indexOf(letter)] ?? letter).join("");
}
