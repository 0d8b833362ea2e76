import { div, h, icon, Widget } from "./element.js";
import { describe, gauge } from "./meter.js";
import { allowance, priceOf, priceTag } from "./plans.js";
import { refresh, store } from "./store.js";

const REASONS = ["limit_exceeded", "not_in_plan", "no_subscription", "budget_exceeded"];

// JSON numbers past 2^53 are rounded, and a rounded count is left out.
const exact = (value) =>
  /^\d+$/.test(value) && (typeof value !== "number" || value < 2 ** 53) ? BigInt(value) : undefined;

const field = (object, name) =>
  object?.[name] ?? object?.[name.replace(/_(.)/, (_, letter) => letter.toUpperCase())];

function parse(given) {
  if (typeof given === "string") {
    given = JSON.parse(
      given,
      (_, value, raw) => (value >= 2 ** 53 && raw?.source.match(/^\d+$/)?.[0]) || value,
    );
  }
  const code = field(given, "denial_reason") ?? given.reason;
  const reason =
    REASONS[code - 1] ?? REASONS.find((each) => `${code}`.toLowerCase().endsWith(each));
  const dimension = `${field(given, "denied_dimension") ?? given.dimension ?? ""}`;
  const quotas = [...(given.quotas ?? []), ...(field(given, "related_quotas") ?? [])];
  const quota = quotas.find((each) => each.dimension === dimension) ?? given;
  const [used, limit] = [exact(quota.used ?? 0), exact(quota.limit)];
  const end = field(given, "retry_at") ?? field(quota, "window_end") ?? field(given, "resets_at");
  return (
    reason && {
      reason,
      dimension,
      requested: exact(given.requested),
      plan: field(given, "upgrade_plan") || undefined,
      unpaid: field(given, "payment_required"),
      quota: used != null &&
        limit != null && {
          used,
          limit,
          in_plan: true,
          level: "warning",
          remaining: exact(quota.remaining) ?? (used < limit ? limit - used : 0),
          window_end: end?.seconds ? Number(end.seconds) * 1000 : end,
        },
    }
  );
}

export class LimitDialog extends Widget {
  #denial;
  #shownFor;

  constructor() {
    super(h("dialog", { part: "dialog", "aria-labelledby": "title", "aria-describedby": "why" }));
  }

  show(given) {
    let denial;
    try {
      denial = parse(given);
    } catch {
      // Such as a proxy's error page.
    }
    if (!denial) return false;
    this.#denial = denial;
    this.#shownFor = store.options?.tenant;
    this.update();
    if (!this.frame.open) this.frame.showModal();
    refresh();
    return true;
  }

  close() {
    this.frame.close();
  }

  render(words, usage) {
    if (!this.#denial || this.#shownFor !== store.options?.tenant) return this.close();
    const { reason, dimension, plan, unpaid, quota } = this.#denial;
    const facts = quota && describe(words, quota, usage?.as_of);
    const [tone, title, why] = explain(words, this.#denial, facts.state);
    const offered = usage?.plans.find((each) => each.id === plan);
    const price = offered && priceOf(offered, "month", this.getAttribute("currency"));
    const counted = usage?.dimensions.find((each) => each.dimension === dimension);
    const choose = plan ? words.choose(offered?.name ?? words.name(plan)) : words.seePlans;
    const onclick = () => this.close();
    return [
      div(
        `heading ${tone}`,
        div("badge", icon(tone === "info" ? "lock" : tone)),
        div("text", h("h2", { id: "title" }, title), h("p", { id: "why" }, why)),
      ),
      // The title has said what state it is in.
      facts && gauge(words, words.name(dimension), facts, ""),
      offered && offer(words, offered, price, counted),
      div(
        "actions",
        h("button", { id: "close", class: "button quiet", onclick }, words.close),
        unpaid
          ? this.link("go", words.pay, { kind: "payment", dimension })
          : reason !== "budget_exceeded" &&
              this.link("go", choose, {
                kind: "upgrade",
                plan,
                interval: price?.interval,
                dimension,
              }),
      ),
    ];
  }
}

function explain(words, { reason, dimension, requested, unpaid }, state) {
  if (unpaid) return ["danger", words.unpaid, words.payToUse];
  if (reason === "no_subscription") return ["info", words.planless, words.pickPlan];
  if (reason === "not_in_plan") return ["info", words.excluded, words.lacks(words.name(dimension))];
  if (reason === "budget_exceeded") return ["warning", words.overBudget, words.askAdmin];
  if (state === "zero") return ["info", words.zero, words.pickPlan];
  const needs = requested && words.needs(words.number(requested));
  return ["exhausted", "over"].includes(state)
    ? ["danger", words[state], words.noMore]
    : ["warning", words.tooMuch, needs || words.tooLittle];
}

function offer(words, plan, price, quota) {
  const included = quota && allowance(words, plan, quota);
  return div(
    "offer card",
    div("small", words.fits),
    div("row", h("b", {}, plan.name), priceTag(words, plan, price)),
    included && div("row", div("muted", words.name(quota.dimension)), div("", included)),
  );
}
