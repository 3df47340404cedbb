import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { Code, ConnectError } from "@connectrpc/connect";
import type { Error as ErrorMessage, ErrorReason } from "./v1/index.js";

/** As in error.proto, such as "ILLEGAL_MOVE". A newer server may give others. */
export type Reason = Exclude<keyof typeof ErrorReason, "UNSPECIFIED"> | "" | (string & {});

// How Connect itself reports a connection that broke, depending on when it did.
const BROKEN_CONNECTION = new Set([
  Code.Aborted,
  Code.Canceled,
  Code.DataLoss,
  Code.DeadlineExceeded,
  Code.Internal,
  Code.Unknown,
]);

// Connect uses those codes for a proxy's refusal too. Of these statuses only 408, a timeout, may pass.
const HTTP_REFUSAL = /^HTTP (4(?!08)\d\d)/;

/** A failed call. `reason` is stable, and empty if no handler gave an answer. */
export class CardhallError extends Error {
  override readonly name = "CardhallError";

  constructor(
    readonly code: Code,
    readonly reason: Reason,
    message: string,
    readonly parameters: Readonly<Record<string, string>> = {},
  ) {
    super(message);
  }

  get retryable(): boolean {
    return this.code === Code.Unavailable || (!this.reason && BROKEN_CONNECTION.has(this.code));
  }
}

export function asCardhallError(failure: unknown): CardhallError {
  if (failure instanceof CardhallError) return failure;
  const { code, rawMessage, details } = ConnectError.from(failure);
  for (const detail of details) {
    if ("type" in detail && detail.type === "google.rpc.ErrorInfo") {
      const { reason, parameters } = readErrorInfo(detail.value);
      return new CardhallError(code, reason, rawMessage, parameters);
    }
  }
  const status = BROKEN_CONNECTION.has(code) && HTTP_REFUSAL.exec(rawMessage)?.[1];
  if (status) return fromHttpStatus(status);
  const cutInMidMessage = rawMessage.includes("incomplete envelope");
  return new CardhallError(cutInMidMessage ? Code.Unavailable : code, "", rawMessage);
}

function fromHttpStatus(status: string): CardhallError {
  if (status === "413") {
    const message = "a proxy refused the request as too large (HTTP 413)";
    return new CardhallError(Code.ResourceExhausted, "", message);
  }
  return new CardhallError(
    Code.InvalidArgument,
    "",
    `a proxy refused the request (HTTP ${status})`,
  );
}

export function refusalOf({ code, reason, message, parameters }: ErrorMessage): CardhallError {
  return new CardhallError(code, reason, message, parameters);
}

const LATE_MOVE_REASONS: Reason[] = ["STALE_MOVE", "TIMED_OUT", "SEAT_FORFEITED", "MATCH_OVER"];

/** Whether the match went on without the move. An update then says how. */
export function cameTooLate(refusal: { reason: Reason }): boolean {
  return LATE_MOVE_REASONS.includes(refusal.reason);
}

export function endedEarly(): CardhallError {
  return new CardhallError(Code.Unavailable, "", "the stream ended too soon");
}

// Reading two fields here spares every page the generated code for all of google.rpc.
function readErrorInfo(bytes: Uint8Array) {
  const text = new TextDecoder();
  const [reasonField, metadataField] = [1, 3];
  const info = { reason: "", parameters: {} as Record<string, string> };
  for (const [field, value] of fieldsOf(bytes)) {
    if (field === reasonField) info.reason = text.decode(value);
    if (field === metadataField) {
      const entry = new Map(fieldsOf(value));
      info.parameters[text.decode(entry.get(1))] = text.decode(entry.get(2));
    }
  }
  return info;
}

function* fieldsOf(bytes: Uint8Array): Generator<[number, Uint8Array]> {
  const reader = new BinaryReader(bytes);
  while (reader.pos < reader.len) {
    const [field, wireType] = reader.tag();
    if (wireType === WireType.LengthDelimited) yield [field, reader.bytes()];
    else reader.skip(wireType, field);
  }
}
