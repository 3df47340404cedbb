/** Splitting an exported file into its matches, so that only one need be sent at each step. */

import { fromJsonString } from "@bufbuild/protobuf";
import * as v1 from "cardhall-client/v1";

const MOST_BYTES = 64 * 2 ** 20;

export class LogFile {
  readonly lines: string[] = [];

  constructor(readonly header: v1.LogHeader) {}

  entries(): v1.LogEntry[] {
    return this.lines.flatMap((line) => parsed(line).entry ?? []);
  }
}

export async function readLogs(file: File): Promise<LogFile[]> {
  const logs: LogFile[] = [];
  for (const [at, line] of (await textOf(file)).split("\n").entries()) {
    if (!line.trim()) continue;
    const header = line.includes('"header"') ? headerOf(line) : undefined;
    if (header) logs.push(new LogFile(header));
    const log = logs.at(-1);
    if (!log) throw new Error(`this is not a Cardhall log: line ${at + 1} should be its header`);
    log.lines.push(line);
  }
  if (!logs.length) throw new Error("this file is empty");
  return logs;
}

function parsed(line: string): v1.LogLine {
  return fromJsonString(v1.LogLineSchema, line, { ignoreUnknownFields: true });
}

function headerOf(line: string): v1.LogHeader | undefined {
  try {
    return parsed(line).header;
  } catch {
    return undefined; // The server will say what is wrong with the line.
  }
}

async function textOf(file: File): Promise<string> {
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const zipped = first === 0x1f && second === 0x8b;
  const bytes = zipped ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file.stream();
  const reader = bytes.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  while (text.length <= MOST_BYTES) {
    const { done, value } = await reader.read().catch(() => {
      throw new Error("this file is damaged or cut short");
    });
    if (done) return text;
    text += value;
  }
  await reader.cancel();
  throw new Error("this file holds over 64 MB. Export fewer matches, or use `cardhall import`");
}
