import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function asSentence(text: string): string {
  return capitalize(/[.!?]$/.test(text) ? text : `${text}.`);
}

export function pluralize(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

export function formatList(items: readonly string[]): string {
  return new Intl.ListFormat("en-GB").format(items);
}

export function formatNumber(value: number): string {
  return String(value).replace("-", "−");
}

export function formatSigned(value: number): string {
  return value > 0 ? `+${value}` : formatNumber(value);
}

export function formatDate(time?: Timestamp): string {
  return time ? DATE.format(timestampDate(time)) : "";
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}
