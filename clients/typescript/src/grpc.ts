import { readFileSync } from "node:fs";
import type { Interceptor, Transport } from "@connectrpc/connect";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";

export interface GrpcOptions {
  /** True to trust the usual authorities, or the PEM of the one to trust. */
  tls?: boolean | string;
  interceptors?: Interceptor[];
}

type Sessions = Pick<Http2SessionManager, "authority" | "request" | "notifyResponseByteRead">;

// A stream may rightly be silent for hours, so only pings can show that the server is gone.
const PINGS = { pingIntervalMs: 20_000, pingTimeoutMs: 10_000 };

export function grpcTransport(address: string, { tls, interceptors }: GrpcOptions = {}): Transport {
  const baseUrl = `${tls ? "https" : "http"}://${address}`;
  if (address.includes("/") || !URL.canParse(baseUrl)) {
    throw new TypeError(`a gRPC address is like "127.0.0.1:50051", not "${address}"`);
  }
  const sessions = new Http2SessionManager(baseUrl, PINGS, { ca: authorities(tls) });
  const over = (sessionManager: Sessions) =>
    createGrpcTransport({ baseUrl, sessionManager, interceptors });
  return {
    unary: over(sessions).unary,
    stream: (method, signal, ...rest) =>
      over(releasing(sessions, signal)).stream(method, signal, ...rest),
  };
}

/** Node ignores SSL_CERT_FILE. Passing it replaces Node's extra authorities, so they go too. */
function authorities(tls: GrpcOptions["tls"]): string | Buffer[] | undefined {
  if (typeof tls === "string") return tls;
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  if (!tls || !SSL_CERT_FILE) return undefined;
  return [SSL_CERT_FILE, NODE_EXTRA_CA_CERTS].flatMap((path) => (path ? [readFileSync(path)] : []));
}

/**
 * connect-node keeps a stream that is abandoned after the server has ended it but before it was
 * read to the end, and the process then never exits.
 */
function releasing(sessions: Sessions, abandoned?: AbortSignal): Sessions {
  return {
    authority: sessions.authority,
    notifyResponseByteRead: (stream) => sessions.notifyResponseByteRead(stream),
    async request(...details) {
      const stream = await sessions.request(...details);
      abandoned?.addEventListener("abort", () => stream.closed && stream.destroy(), { once: true });
      return stream;
    },
  };
}
