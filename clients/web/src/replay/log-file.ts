/** A dropped file. The server reads it, so that it reads just as `cardhall verify` does. */

import { CardhallError, Code } from "cardhall-client";
import * as v1 from "cardhall-client/v1";
import { client, reasonOf } from "../server";

const MAX_BYTES = 64 * 2 ** 20;
// A larger file could exceed the server's limit on one message, so it is sent gzipped.
const MAX_PLAIN_BYTES = 2 ** 20;
const ADVICE = "Export fewer matches, or use `cardhall import`";

export class LogFile {
  /** The one that this tab opened last. */
  static current: LogFile | undefined;

  private constructor(
    readonly name: string,
    private readonly bytes: Uint8Array,
    readonly contents: v1.OpenLogFileResponse,
  ) {}

  static async open(file: File): Promise<LogFile> {
    if (file.size > MAX_BYTES) {
      throw new Error(`this file is over 64 MB. ${ADVICE}`);
    }
    const bytes = await bytesToSend(file);
    return new LogFile(file.name, bytes, await upload(bytes));
  }

  /** Makes a call that names one of its logs, sending the file again if the server has lost it. */
  async retrying<T>(call: () => Promise<T>): Promise<T> {
    try {
      return await call();
    } catch (error) {
      if (reasonOf(error) !== "UNKNOWN_LOG") throw error;
      await upload(this.bytes);
      return call();
    }
  }
}

async function upload(file: Uint8Array): Promise<v1.OpenLogFileResponse> {
  try {
    return await client.call(v1.LogService.method.openLogFile, { file });
  } catch (error) {
    // A proxy refuses a large message with no reason.
    const exhausted = error instanceof CardhallError && error.code === Code.ResourceExhausted;
    if (!exhausted || (error.reason && error.parameters.limit !== "message_bytes")) throw error;
    throw new Error(`even gzipped, this file is more than the server takes at once. ${ADVICE}`);
  }
}

async function bytesToSend(file: File): Promise<Uint8Array> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const gzipped = bytes[0] === 0x1f && bytes[1] === 0x8b;
  if (gzipped || bytes.length <= MAX_PLAIN_BYTES) return bytes;
  const compressed = new Response(file.stream().pipeThrough(new CompressionStream("gzip")));
  return new Uint8Array(await compressed.arrayBuffer());
}
