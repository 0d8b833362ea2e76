/** The client for Workers, edge routes, Deno and Bun. It needs `fetch`, and nothing of Node. */

import { BaseClient, type BaseOptions } from "./client.js";
import { connect, type Fetch, URL_ADVICE } from "./connect.js";

export * from "./shared.js";

export interface ClientOptions extends BaseOptions {
  /** The URL of Quotum's HTTP port, or one for each replica. */
  address: string | readonly string[];
  /** The environment is not read, since an edge runtime may have none. */
  apiKey?: string;
  /** Replaces the global one, such as to present a client certificate. */
  fetch?: Fetch;
}

/** One may serve all requests, and be made at the top of a module: that does no I/O. */
export class Client extends BaseClient {
  constructor(options: ClientOptions) {
    const send: Fetch = options?.fetch ?? ((url, init) => fetch(url, init));
    if (typeof send !== "function") throw new TypeError("fetch must be a function.");
    super(options ?? {}, {
      connect: (address) => connect(address, send),
      addressAdvice: URL_ADVICE,
      // A Worker drops a request's timers and I/O when it ends. So a batch leaves before another
      // request can run, and waits for nothing that another request began.
      defer: (task) => void Promise.resolve().then(task),
      sharesWork: "Deno" in globalThis || "Bun" in globalThis,
      warn: (message) => console.warn(`QuotumWarning: ${message}`),
    });
  }
}
