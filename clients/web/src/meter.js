import { div, h, icon, Widget } from "./element.js";
import { store } from "./store.js";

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
  const parts = appliesTo === "allowance" && quotaOf(usage, caps)?.parts;
  return parts ? BigInt(parts.bought) + BigInt(parts.granted) : 0n;
}

const quotaOf = (usage, name) => usage.quotas.find(({ dimension }) => dimension === name);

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
        state !== "exhausted" && rest && div("rest", rest),
      ),
      resets && div("resets", resets),
    ),
  );
}

export class Meter extends Widget {
  render(words, usage) {
    const dimension = this.getAttribute("dimension") ?? "";
    const named = (each) => each.dimension === dimension;
    const [quota, terms] = [usage?.quotas.find(named), usage?.dimensions.find(named)];
    let facts = { state: usage || store.failures ? "error" : "loading" };
    if (quota) facts = describe(words, quota, usage.as_of);
    // A cap that the plan leaves out limits nothing.
    if (terms?.caps && !quota?.in_plan) facts = { state: "unlimited" };
    // Without its entity in the token, there is no count to show.
    if (terms?.per && !usage.entity_kinds.includes(terms.per)) facts = { state: "error" };
    if (facts.state === "excluded" && !usage.plan) facts.state = "planless";
    // An action with no limit of its own is still limited by its pools.
    const rates = facts.state === "unlimited" && terms && words.rates(terms.costs);
    const name = this.getAttribute("label") ?? words.name(dimension);
    return gauge(words, name, facts, rates || words[facts.state]);
  }
}
