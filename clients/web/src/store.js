// The one reading of usage that all widgets share.

const POLL_MS = 60_000;
const TIMEOUT_MS = 15_000;
const NOT_QUOTUM = "url does not lead to Quotum.";
const servedFrom = import.meta.url?.match(/^(http.*)\/widgets\/v1\/store\.js/)?.[1];
const widgets = new Set();

// Replaced whole by configure(), so a late answer cannot reach another tenant.
export let store = {};

export function configure(options) {
  if (options !== null) {
    if (
      !options?.tenant ||
      typeof options.getToken !== "function" ||
      !(options.url ?? servedFrom)
    ) {
      throw new TypeError("configure() needs tenant, a getToken function, and Quotum's url.");
    }
  }
  clearTimeout(store.timer);
  store = { options, failures: options ? 0 : 1 };
  for (const widget of widgets) widget.update();
  refresh();
}

export function watch(widget) {
  widgets.add(widget);
  if (widgets.size === 1) refresh();
}

export function unwatch(widget) {
  widgets.delete(widget);
  // Nothing keeps it fresh any more. A widget that is only being moved is back by then.
  queueMicrotask(() => widgets.size || (store.usage = undefined));
}

// Calls made during a reading share one more, since it may have missed their use.
export function refresh() {
  const own = store;
  return (own.next ??= Promise.resolve(own.reading).then(() => {
    own.next = undefined;
    return (own.reading = read(own));
  }));
}

async function read(own) {
  clearTimeout(own.timer);
  if (own !== store || !own.options || !widgets.size) return;
  let waitMs, failure;
  try {
    const body = await get("usage");
    if (!body.quotas) throw new Error(NOT_QUOTUM);
    // A server of 0.1.0 sends no dimensions.
    own.usage = { dimensions: body.quotas, ...body };
    own.failures = 0;
    waitMs = (own.usage.changes_in_seconds ?? Infinity) * 1000 + 1000;
  } catch (error) {
    failure = error;
    own.usage = undefined;
    waitMs = 2500 * 2 ** ++own.failures;
  }
  if (own !== store) return;
  if (!widgets.size) return void (own.usage = undefined);
  own.timer = setTimeout(refreshIfSeen, Math.min(waitMs, POLL_MS));
  for (const widget of widgets) widget.update();
  if (own.failures) dispatchEvent(new CustomEvent("quotum-error", { detail: failure }));
}

export function get(path, query) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const late = new Promise((_, reject) => (signal.onabort = () => reject(signal.reason)));
  const search = new URLSearchParams({ tenant_id: store.options.tenant, ...query });
  return Promise.race([request(store, `/widgets/v1/${path}?${search}`, signal), late]);
}

async function request(own, path, signal, isRetry) {
  const { url = servedFrom, getToken } = own.options;
  const token = own.token ?? tokenIn(await getToken());
  const response = await fetch(`${url}`.replace(/\/$/, "") + path, {
    headers: { authorization: `Bearer ${token}` },
    signal,
  }).catch((cause) => {
    throw new Error("Quotum did not answer. Check url and QUOTUM_WIDGET_ORIGINS.", { cause });
  });
  own.token = [401, 403].includes(response.status) ? undefined : token;
  const body = await response.json();
  if (response.status === 401 && !isRetry) return request(own, path, signal, true);
  if (!response.ok) throw new Error(body.message ?? NOT_QUOTUM);
  return body;
}

// A route that returns a string may send it as JSON, in quotes.
function tokenIn(given) {
  const token = /^\s*("?)(qw_[\w=-]+)\1\s*$/.exec(given)?.[2];
  if (token) return token;
  const hint = /qk_/.test(given) ? "never an API key" : "as text. Check what your route answers";
  throw new TypeError(`getToken must return the token of CreateWidgetToken, ${hint}.`);
}

function refreshIfSeen() {
  if (!document.hidden) refresh();
}

if (globalThis.document) {
  document.addEventListener("visibilitychange", refreshIfSeen);
  new MutationObserver(() => widgets.forEach((widget) => widget.update())).observe(document, {
    attributeFilter: ["lang"],
    subtree: true,
  });
}
