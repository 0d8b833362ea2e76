import { div, h, icon, Widget } from "./element.js";
import { store } from "./store.js";
import { entry } from "./words.js";

const TONES = { warning: "warning", exhausted: "danger", over: "danger" };

// The level is the server's. With a grant, some may remain above the limit.
export function describe(words, quota, now) {
  const used = BigInt(quota.used);
  const count = words.number(used);
  const resets = quota.window_end && words.resets(words.date(quota.window_end, now));
  if (!quota.in_plan) return { state: "excluded", count: used && count, unit: words.used };
  if (quota.limit == null) return { state: "unlimited", count, unit: words.used, resets };
  const [limit, left] = [BigInt(quota.limit), BigInt(quota.remaining)];
  const unit = words.of(words.number(limit));
  const percent = Number((used * 1000n) / (used + left || 1n)) / 10;
  // Use goes on past a limit that is only observed, so there is nothing to warn of.
  if (quota.is_observed) return { state: "observed", count, unit, resets, percent };
  if (!limit && !used) return { state: "zero", count, unit };
  const state = left ? quota.level : used > limit ? "over" : "exhausted";
  return {
    state,
    count,
    unit,
    resets: limit && resets,
    tone: TONES[state],
    percent,
    rest:
      state === "over" ? words.overBy(words.number(used - limit)) : words.left(words.number(left)),
  };
}

// Grants can be used past a cap that is only on the allowance.
export function pastCap(usage, { caps, applies_to: appliesTo }) {
  const parts = appliesTo === "allowance" && named(usage.quotas, caps)?.parts;
  return parts ? BigInt(parts.bought) + BigInt(parts.granted) : 0n;
}

export const named = (all, name) => all?.find(({ dimension }) => dimension === name);

// As `describe`, but a cap that grants can pass is no cause for alarm.
export function describeIn(words, usage, quota) {
  const facts = describe(words, quota, usage.as_of);
  const terms = named(usage.dimensions, quota.dimension);
  const isPassable = facts.tone && terms && pastCap(usage, terms);
  return isPassable ? { ...facts, state: "passable", tone: undefined } : facts;
}

export function gauge(words, name, facts, status = words[facts.state]) {
  const { state, count, unit, resets, tone, percent, rest } = facts;
  const isLocked = ["zero", "excluded", "planless"].includes(state);
  let bar = state !== "unlimited" && div("bar empty");
  if (percent != null) {
    const fill = h("div", { part: "fill" });
    fill.style.width = count === "0" ? 0 : `max(${percent}%, 0.5em)`;
    const told = { "aria-valuenow": percent, "aria-valuetext": `${count} ${unit}` };
    bar = h("div", { class: "bar", part: "bar", role: "meter", "aria-label": name, ...told }, fill);
  }
  return h(
    "div",
    {
      class: `meter ${tone ?? ""}`,
      part: "meter",
      "data-state": state,
      "aria-busy": state === "loading",
    },
    div(
      "row",
      h("b", { part: "label" }, name),
      count && div("count", h("b", {}, count), ` ${unit}`),
    ),
    bar,
    div(
      "row small",
      div(
        "status",
        status && h("b", {}, (tone || isLocked) && icon(tone ?? "lock"), status),
        !["exhausted", "passable"].includes(state) && rest && div("rest", rest),
      ),
      resets && div("resets", resets),
    ),
  );
}

export class Meter extends Widget {
  render(words, usage) {
    const dimension = this.getAttribute("dimension") ?? "";
    const [quota, terms] = [named(usage?.quotas, dimension), named(usage?.dimensions, dimension)];
    let facts = { state: usage || store.failures ? "error" : "loading" };
    if (quota) facts = describeIn(words, usage, quota);
    // A cap that the plan leaves out limits nothing.
    if (terms?.caps && !quota?.in_plan) facts = { state: "unlimited" };
    // Without its entity in the token, there is no count to show.
    if (terms?.per && !usage.entity_kinds.includes(terms.per)) facts = { state: "error" };
    if (facts.state === "excluded" && !usage.plan) facts.state = "planless";
    // An action with no limit of its own is still limited by its pools.
    const rates = facts.state === "unlimited" && terms && words.rates(terms.costs);
    const name = this.getAttribute("label") ?? words.name(dimension);
    const own = gauge(words, name, facts, rates || words[facts.state]);
    return quota?.in_plan ? [own, parts(words, usage, quota), ...caps(words, usage, quota)] : own;
  }
}

// What is left, by where it came from. An allowance alone needs no list.
function parts(words, usage, { dimension, parts: left }) {
  const kinds = Object.keys(words.parts).filter((kind) => left && left[kind] !== "0");
  const isPool = usage.dimensions.some(({ costs }) => entry(costs, dimension));
  const isTelling = (kind) => (isPool ? kind !== "included" : /rolled_over|bought/.test(kind));
  const part = (kind) =>
    div(
      "",
      h("dt", {}, words.parts[kind]),
      h("dd", {}, left[kind] === null ? words.unlimited : words.left(words.number(left[kind]))),
    );
  return kinds.some(isTelling) && h("dl", { class: "parts", part: "parts" }, kinds.map(part));
}

// The cap that would deny first, and those of the member whom the token names.
function caps(words, usage, { dimension, binding_cap: binding }) {
  const isOwn = (cap) => cap.entity && named(usage.dimensions, cap.dimension)?.caps === dimension;
  const draw = (cap) => {
    const binds = cap.dimension === binding?.dimension;
    const why = binds ? (binding.is_budget ? words.budgetBinds : words.capBinds) : words.ownCap;
    // Its own budget is already the limit of the meter above.
    const meter =
      cap.dimension !== dimension &&
      gauge(words, words.name(cap.dimension), describeIn(words, usage, cap));
    return h("div", { class: "cap", part: "cap" }, div("small", why), meter);
  };
  return usage.quotas.filter((cap) => cap.dimension === binding?.dimension || isOwn(cap)).map(draw);
}
