import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { build } from "esbuild";
import { admin, apiKey, HTTP_URL, newTenant, times, used } from "./support.js";

const WORKERD = createRequire(import.meta.url)("workerd").default;

/** A neutral platform has none of Node's modules, so an import of one fails here. */
async function bundle(entry, conditions = []) {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    write: false,
    minifyWhitespace: true,
    platform: "neutral",
    conditions,
    define: { API_KEY: JSON.stringify(apiKey) },
  });
  return outputFiles[0].text;
}

/** Runs it without nodejs_compat. Whatever it fetches goes to the server under test. */
async function serve(t, script) {
  const folder = mkdtempSync("workerd-");
  writeFileSync(`${folder}/worker.js`, script);
  writeFileSync(
    `${folder}/config.capnp`,
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [
        (name = "quotum", external = (address = "${new URL(HTTP_URL).host}", http = ())),
        (name = "main", worker = (
          modules = [(name = "worker.js", esModule = embed "worker.js")],
          compatibilityDate = "2024-09-01",
          globalOutbound = "quotum",
          bindings = [
            (name = "QUOTUM_URL", text = "http://quotum"),
            (name = "QUOTUM_API_KEY", text = "${apiKey}"),
          ],
        )),
      ],
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
    );`,
  );
  const workerd = spawn(WORKERD, ["serve", `${folder}/config.capnp`, "--control-fd=3"], {
    stdio: ["ignore", "inherit", "inherit", "pipe"],
    timeout: 120_000,
  });
  t.after(() => workerd.kill("SIGKILL"));
  const { port } = JSON.parse(await once(workerd.stdio[3], "data"));
  return (path) => fetch(`http://127.0.0.1:${port}/${path}`);
}

async function serveRoutes(t) {
  const get = await serve(t, await bundle("worker.js", ["workerd"]));
  return async (route, tenant) => (await get(`${route}/${tenant}`)).json();
}

test("edge routes get the fetch client, which names no global of Node", async () => {
  const script = await bundle("worker.js", ["edge-light"]);
  assert.doesNotMatch(script, /\b(process\.(?!env\b)|Buffer\.|setImmediate|require\()/);
});

test("one client serves a Worker's concurrent requests", async (t) => {
  const [tenant, call] = [await newTenant(), await serveRoutes(t)];
  assert.equal(await call("reserve", tenant), "reserved");
  assert.equal(await call("hold", tenant), true);
  assert.equal(await call("feature", tenant), false);
  assert.equal(await call("consume", "nobody"), "TENANT_NOT_FOUND");
  const answers = await times(110, () => call("consume", tenant));
  assert.deepEqual(answers.sort(), [...Array(11).fill(false), ...Array(99).fill(true)]);
  assert.deepEqual([await used(tenant), await used(tenant, "projects")], [100n, 0n]);
});

test("calls that a Worker stopped with their requests hold up no later one", async (t) => {
  const [tenant, call] = [await newTenant(), await serveRoutes(t)];
  for (let i = 0; i < 4; i++) await call("abandon", tenant);
  // Until their deadlines have passed, they count as waiting.
  await setTimeout(150);
  assert.equal(await call("narrow", tenant), true);
});

test("the manual's Worker runs", async (t) => {
  await admin.tenants.createTenant({ tenant: { id: "acme" } });
  const get = await serve(t, await bundle("manual-worker.ts"));
  assert.equal(await (await get("")).text(), "Hello");
  await admin.consume("acme", { api_calls: 99 });
  assert.equal((await get("")).status, 429);
});
