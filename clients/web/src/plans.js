import { div, h, icon, Widget } from "./element.js";
import { store } from "./store.js";
import { entry } from "./words.js";

// The one asked for, or the nearest.
export function priceOf(plan, interval, currency) {
  currency = currency?.trim().toUpperCase();
  const fit = (price) => 2 * (price.currency === currency) + (price.interval === interval);
  return plan.prices.toSorted((a, b) => fit(b) - fit(a))[0];
}

export function priceTag(words, plan, price) {
  if (!price) return div("price", plan.is_default && h("b", {}, words.free));
  const per = [plan.is_per_seat && words.perSeat, words.per[price.interval]].filter(Boolean);
  return div("price", h("b", {}, words.money(price)), ` ${per.join(" ")}`);
}

export function allowance(words, plan, { dimension, window, costs, caps }) {
  const has = (name) => entry(plan.limits, name) !== undefined;
  const limit = entry(plan.limits, dimension);
  if (limit == null) {
    if (caps) return has(caps) && words.noCap;
    // An action with no limit of its own is as available as its pools.
    const rates = words.rates(costs);
    return rates ? Object.keys(costs).every(has) && rates : limit === null && words.unlimited;
  }
  const perSeat = entry(plan.limits_per_seat, dimension);
  const parts = [
    (limit !== "0" || !perSeat) && words.number(limit),
    perSeat && `${words.number(perSeat)} ${words.perSeat}`,
  ];
  const per = words.span(window);
  return [parts.filter(Boolean).join(" + "), per && h("span", { class: "muted" }, ` ${per}`)];
}

function feature(words, value) {
  if (value === true) return [icon("check"), unseen(words.included)];
  return typeof value === "number" ? words.number(value) : value;
}

const unseen = (text) => h("span", { class: "unseen" }, text);

// The tenant's own plan stands among those on offer, on the terms that it has.
function columns({ plans, held }) {
  return held ? plans.filter(({ id }) => id !== held.id).toSpliced(held.position, 0, held) : plans;
}

export class PlanTable extends Widget {
  #chosen;

  get #interval() {
    return this.#chosen ?? store.usage.held?.interval ?? "month";
  }

  render(words, usage, failure) {
    const plans = usage && columns(usage);
    if (!plans?.length) {
      return div("placeholder", usage || store.failures ? words.noPlans : words.loading);
    }
    const features = new Set(plans.flatMap((plan) => Object.keys(plan.features)));
    const rows = [
      ...usage.dimensions.map((each) => [each.dimension, (plan) => allowance(words, plan, each)]),
      ...[...features].map((key) => [key, (plan) => feature(words, entry(plan.features, key))]),
    ].filter(([, cell]) => plans.some(cell));
    const intervals = new Set(plans.flatMap((plan) => plan.prices.map((price) => price.interval)));
    const scrolls = { id: "wide", tabindex: 0, role: "group", "aria-label": words.plans };
    return [
      intervals.size > 1 &&
        div(
          "switch",
          ["week", "month", "quarter", "year"]
            .filter((each) => intervals.has(each))
            .map((each) => this.#switch(words, each)),
        ),
      h("div", { class: "card wide", ...scrolls }, this.#table(words, usage, rows, plans, "wide")),
      plans.map((plan) => div("card narrow", this.#table(words, usage, rows, [plan], "narrow"))),
      failure,
    ].flat();
  }

  #switch(words, interval) {
    const onclick = () => {
      this.#chosen = interval;
      this.update();
    };
    const attributes = { id: interval, "aria-pressed": interval === this.#interval, onclick };
    return h("button", attributes, words.billed[interval]);
  }

  #table(words, usage, rows, plans, layout) {
    const isWide = layout === "wide";
    const price = (plan) => priceOf(plan, this.#interval, this.getAttribute("currency"));
    const isOwn = (plan) => plan.id === usage.plan;
    const isOtherwiseBilled = (plan) =>
      plan.prices.some(({ interval }) => interval === plan.interval) &&
      price(plan).interval === this.#interval &&
      plan.interval !== this.#interval;
    const held = (plan) => (isOwn(plan) && !isOtherwiseBilled(plan) ? "held" : null);
    const heading = (plan) =>
      h(
        "th",
        { scope: "col", class: held(plan), colspan: isWide ? 1 : 2 },
        h("b", {}, plan.name),
        priceTag(words, plan, price(plan)),
        !isOwn(plan) && plan.trial_days && div("small", words.trialDays(plan.trial_days)),
      );
    const choice = (plan) => {
      const billed = words.billed[this.#interval];
      const text = isOwn(plan) ? words.switchTo(billed) : words.choose(plan.name);
      const content = held(plan)
        ? div("current", icon("check"), words.current)
        : this.buy(`${layout}:${plan.id}`, text, { plan: plan.id }, price(plan));
      return h("td", { class: held(plan), colspan: isWide ? 1 : 2 }, content);
    };
    const absent = () => [
      h("span", { class: "muted", "aria-hidden": true }, "–"),
      unseen(words.absent),
    ];
    const row = ([key, cell]) =>
      h(
        "tr",
        {},
        h("th", { scope: "row" }, words.name(key)),
        plans.map((plan) => h("td", { class: held(plan) }, cell(plan) || absent())),
      );
    return h(
      "table",
      { part: "table" },
      h("thead", {}, h("tr", {}, isWide && h("td", {}), plans.map(heading))),
      h("tbody", {}, rows.map(row)),
      h("tfoot", {}, h("tr", {}, isWide && h("td", {}), plans.map(choice))),
    );
  }
}
