import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { Client, Unavailable } from "@quotum/client/fetch";
import { client, HTTP_URL, newTenant, ONE, relay, used } from "./support.js";

test("an address must be a plain URL, and is not quoted", () => {
  const wrong = [
    undefined,
    "",
    "127.0.0.1:1",
    "http://a:secret@127.0.0.1",
    "http://127.0.0.1?secret",
  ];
  for (const address of wrong) {
    assert.throws(() => new Client({ address }), /^TypeError: Give the URL(?!.*secret)/);
  }
  assert.throws(() => new Client(), /Give the URL/);
});

test("a proxy's outage is retried, through the caller's own fetch", async (t) => {
  const [tenant, statuses] = [await newTenant(), [502, 429]];
  const flaky = async (url, init) =>
    statuses.length ? new Response("<html>", { status: statuses.pop() }) : fetch(url, init);
  await client(t, { address: `${HTTP_URL}/`, fetch: flaky }).consume(tenant, ONE);
  assert.deepEqual([statuses, await used(tenant)], [[], 1n]);
});

test("a page, a redirect or a proxy's refusal never fails open, nor is it followed", async (t) => {
  const heard = [];
  const server = http.createServer((request, response) => {
    heard.push(Number(request.url.split("/")[1]));
    response.writeHead(heard.at(-1), { location: "/204", connection: "close" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  for (const status of [200, 307, 401, 404]) {
    const quotum = client(t, { address: `http://127.0.0.1:${server.address().port}/${status}` });
    const error = await quotum
      .consume("a", ONE, { failOpen: true, timeoutMs: 60_000 })
      .catch((e) => e);
    assert.match(error.message, new RegExp(`HTTP ${status}.*Check the address`));
    assert.ok(!(error instanceof Unavailable));
  }
  assert.deepEqual(heard, [200, 307, 401, 404]);
});

test("an attempt whose answer never comes is given up, and repeated under its key", async (t) => {
  const [tenant, link] = [await newTenant(), await relay(t)];
  let requests = 0;
  link.onRequest = (chunk) => void (requests += chunk.includes("POST /"));
  link.onAnswer = () => (requests < 2 ? "drop" : undefined);
  assert.ok((await client(t, { address: link.address }).consume(tenant, ONE)).replayed);
  assert.equal(await used(tenant), 1n);
});
