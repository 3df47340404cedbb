import type * as v1 from "cardhall-client/v1";

/** What to call the player in a seat. */
export type Names = (seat: number | undefined) => string;

// These would turn round the text that follows a name.
const DIRECTION_MARKS = /[\u202a-\u202e\u2066-\u2069]/g;

export function namesOf(seats: readonly v1.Seat[], viewer?: number): Names {
  const plain = seats.map(({ name, bot }, seat) => {
    if (seat === viewer) return "You";
    const given = name.replace(DIRECTION_MARKS, "").trim();
    return given && given !== bot ? given : capital(bot) || `Player ${seat + 1}`;
  });
  const distinct = plain.map((name, seat) => {
    const alike = plain.flatMap((other, at) => (other === name && at !== viewer ? [at] : []));
    if (seat === viewer || (alike.length === 1 && name !== "You")) return name;
    return `${name} ${alike.indexOf(seat) + 1}`;
  });
  return (seat) => distinct[seat ?? -1] ?? "Nobody";
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function sentence(text: string): string {
  return capital(/[.!?]$/.test(text) ? text : `${text}.`);
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

export function listed(items: readonly string[]): string {
  return new Intl.ListFormat("en-GB").format(items);
}

export function figure(value: number): string {
  return String(value).replace("-", "−");
}

export function signed(value: number): string {
  return value > 0 ? `+${value}` : figure(value);
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}
