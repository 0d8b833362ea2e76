import assert from "node:assert/strict";
import { test } from "node:test";
import { fileDesc } from "@bufbuild/protobuf/codegenv2";
import { file_google_protobuf_duration } from "@bufbuild/protobuf/wkt";
import { Code, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { DenialReason, EntitlementService } from "@quotum/client/v1";
import { apiKey, HTTP_URL, newTenant, used } from "./support.js";

const details = fileDesc(process.env.ERROR_DETAILS_PROTO, [file_google_protobuf_duration]);
const ErrorInfo = details.messages.find((each) => each.name === "ErrorInfo");

for (const kind of ["json", "proto"]) {
  test(`an allowance, a denial and an error arrive as ${kind}`, async () => {
    const answers = [];
    const transport = createConnectTransport({
      baseUrl: HTTP_URL,
      useBinaryFormat: kind === "proto",
      async fetch(url, init) {
        const response = await fetch(url, init);
        answers.push(`${response.status} ${response.headers.get("content-type")}`);
        return response;
      },
    });
    const consume = (tenantId, idempotencyKey) =>
      createClient(EntitlementService, transport).checkAndConsume(
        { tenantId, idempotencyKey, items: [{ dimension: "api_calls", quantity: 60n }] },
        { headers: { authorization: `Bearer ${apiKey}` }, timeoutMs: 60_000 },
      );
    const tenant = await newTenant();

    const allowed = await consume(tenant, "first");
    const denied = await consume(tenant, "second");
    const error = await consume("nobody", "third").catch((e) => e);

    assert.deepEqual([allowed.allowed, allowed.quotas[0].used], [true, 60n]);
    assert.deepEqual([denied.allowed, denied.denialReason], [false, DenialReason.LIMIT_EXCEEDED]);
    assert.equal(error.code, Code.NotFound);
    assert.equal(error.findDetails(ErrorInfo)[0].reason, "TENANT_NOT_FOUND");
    const ok = `200 application/${kind}`;
    assert.deepEqual(answers, [ok, ok, "404 application/json"]);
    assert.equal(await used(tenant), 60n);
  });
}
