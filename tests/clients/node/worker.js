// Bundled and run in workerd. Its clients are made outside any request, and serve all of them.
import { Client } from "@quotum/client";

const options = { address: "http://quotum", apiKey: API_KEY, timeoutMs: 60_000 };
const quotum = new Client(options);
const narrow = new Client({ ...options, maxQueued: 4 });
const ONE = { api_calls: 1 };

const routes = {
  consume: async (tenant) => (await quotum.checkAndConsume(tenant, ONE)).allowed,
  reserve: (tenant) =>
    quotum.reserve(tenant, { api_calls: 9 }, ({ use }) => (use(ONE), "reserved")),
  hold: (tenant) => quotum.hold(tenant, { projects: 1 }, (hold) => hold.isHeld),
  feature: (tenant) => quotum.hasFeature(tenant, "misspelled"),
  abandon: (tenant) => void narrow.consume(tenant, ONE, { timeoutMs: 100 }).catch(() => {}),
  narrow: async (tenant) => (await narrow.consume(tenant, ONE)).allowed,
};

export default {
  async fetch(request) {
    const [, route, tenant] = new URL(request.url).pathname.split("/");
    try {
      return Response.json((await routes[route](tenant)) ?? null);
    } catch (error) {
      return Response.json(error.reason ?? error.stack);
    }
  },
};
