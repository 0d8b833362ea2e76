import { randomUUID } from "node:crypto";
import { once } from "node:events";
import net from "node:net";
import tls from "node:tls";
import { Client as NodeClient } from "@quotum/client";
import { Client as FetchClient } from "@quotum/client/fetch";

/** The same rules are run on both entry points. */
export const ON_FETCH = process.env.TRANSPORT === "fetch";
export const { HTTP_URL, QUOTUM_API_KEY: apiKey } = process.env;

function newClient(options) {
  const all = { timeoutMs: PATIENT_MS, ...options };
  return ON_FETCH ? new FetchClient({ address: HTTP_URL, apiKey, ...all }) : new NodeClient(all);
}

export const ONE = { api_calls: 1 };
export const PATIENT_MS = 60_000;
export const admin = newClient();

export function client(t, options) {
  const made = newClient(options);
  t.after(() => made.close());
  return made;
}

export async function newTenant(plan) {
  const tenantId = randomUUID();
  await admin.tenants.createTenant({ tenant: { id: tenantId } });
  if (plan) await admin.subscriptions.createSubscription({ tenantId, plan });
  return tenantId;
}

export async function used(tenant, dimension = "api_calls") {
  const { quotas } = await admin.getEntitlements(tenant);
  return quotas.find((each) => each.dimension === dimension).used;
}

export const times = (count, call) => Promise.all(Array.from({ length: count }, call));

/** Returns a function that lists the warnings so far. */
export function warnings(t) {
  const warn = t.mock.method(
    ...(ON_FETCH ? [console, "warn"] : [process, "emitWarning"]),
    () => {},
  );
  return () => warn.mock.calls.map((call) => call.arguments[0]);
}

/** Stands before the server. `onRequest` and `onAnswer` may return "cut" or "drop" for a chunk. */
export async function relay(t, pem) {
  const [host, port] = (ON_FETCH ? new URL(HTTP_URL).host : process.env.QUOTUM_ADDRESS).split(":");
  const sockets = [];
  const self = { onRequest() {}, onAnswer() {} };
  const accept = (near) => {
    const far = net.connect({ host, port, noDelay: true });
    for (const [from, to, hook] of [
      [near, far, "onRequest"],
      [far, near, "onAnswer"],
    ]) {
      sockets.push(from);
      from.on("error", () => {}).on("close", () => to.destroy());
      from.on("data", (chunk) => {
        const verdict = self[hook](chunk);
        if (verdict === "cut") from.destroy();
        else if (verdict !== "drop") to.write(chunk);
      });
    }
  };
  const server = pem
    ? tls.createServer({ key: pem, cert: pem, ALPNProtocols: ["h2"] }, accept)
    : net.createServer({ noDelay: true }, accept);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  self.address = `${pem ? "localhost" : "127.0.0.1"}:${server.address().port}`;
  if (ON_FETCH) self.address = `http://${self.address}`;
  return self;
}
