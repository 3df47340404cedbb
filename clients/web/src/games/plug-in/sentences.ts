/** The server's sentences call every seat "Seat N". */

import type { Names } from "../../names";

const SEAT = /\bSeat (\d+)('s\b| [a-z]+s\b)?/g;
const IRREGULAR: Record<string, string> = { " is": " are", " has": " have", " was": " were" };

/** "Seat 0 takes the trick" becomes "Ann takes the trick", or "You take the trick". */
export function withNames(text: string, name: Names): string {
  return text.replace(SEAT, (_, seat: string, next = "", at: number) => {
    const who = name(Number(seat));
    if (who !== "You") return who + next;
    const isSubject = /(^|[.:!?] )$/.test(text.slice(0, at));
    const you = isSubject && text[at - 2] !== ":" ? "You" : "you";
    return next === "'s" ? `${you}r` : you + (isSubject ? secondPerson(next) : next);
  });
}

function secondPerson(verb: string): string {
  return IRREGULAR[verb] ?? verb.replace(/(?<=..[^aeiou])ies$/, "y").replace(ENDING, "");
}

const ENDING = /(?<=ss|sh|ch|x|o)es$|(?<!s)s$/;
