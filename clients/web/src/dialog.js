import { unpaidState, unpaidWords } from "./banner.js";
import { parse, since } from "./denials.js";
import { div, h, icon, Widget } from "./element.js";
import { describe, gauge, named } from "./meter.js";
import { allowance, priceOf, priceTag } from "./plans.js";
import { refresh, store } from "./store.js";

const MAX_PACKS = 3;

export class LimitDialog extends Widget {
  #shown;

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
    const shown = (this.#shown = { denial, tenant: store.options?.tenant });
    this.forgetFailure();
    this.update();
    if (!this.frame.open) this.frame.showModal();
    this.frame.scrollTop = 0;
    refresh().then(() => {
      shown.isRead = true;
      this.update();
      // A rolling window frees units before it ends, which is all that the store waits for.
      const waitMs = new Date(denial.retry) - new Date(store.usage?.as_of);
      if (waitMs < 60_000) setTimeout(() => this.frame.open && refresh(), waitMs + 1000);
    });
    return true;
  }

  close() {
    this.frame.close();
  }

  render(words, usage, failure) {
    const shown = this.#shown;
    if (!shown || shown.tenant !== store.options?.tenant) return this.close();
    const isLive = usage && shown.isRead;
    const denial = isLive ? since(shown.denial, usage, (shown.first ??= usage)) : shown.denial;
    const facts = denial.quota && describe(words, denial.quota, usage?.as_of);
    const [tone, picture, title, why] = explain(words, denial, facts.state, usage);
    const [cards, last] = denial.isOver ? [[]] : this.#waysOut(words, denial, usage);
    const closes = { id: "close", autofocus: "", onclick: () => this.close() };
    const text = [h("h2", { id: "title" }, title), h("p", { id: "why" }, why)];
    return [
      div(`heading ${tone}`, div("badge", icon(picture)), div("text", text)),
      // The title has said what state it is in.
      facts && gauge(words, words.name(denial.dimension), facts, ""),
      cards.some(Boolean) && div("ways", cards),
      div("actions", failure, h("button", { class: "button quiet", ...closes }, words.close), last),
    ];
  }

  // The cards, and the button that stands beside Close.
  #waysOut(words, { reason, dimension, retry, requested, quota, unpaid, packs, plan }, usage) {
    const state = unpaid && unpaidState(usage);
    const pay = this.link("go", words.pay, { kind: "payment", dimension });
    if (state === "on_hold") return [[], pay];
    const canWait = new Date(retry) > new Date(usage?.as_of ?? 0) && !(requested > quota.limit);
    const wait = canWait && div("wait", icon("info"), words.wait(words.date(retry, usage?.as_of)));
    if (reason === "budget_exceeded") {
      return [[wait], this.link("go", words.toBudget, { kind: "budget", dimension })];
    }
    const onSale = usage?.packs?.filter(({ id, prices }) => packs.includes(id) && prices.length);
    const cards = [
      wait,
      ...(onSale ?? []).slice(0, MAX_PACKS).map((pack) => this.#pack(words, pack, dimension)),
      state && div("wait", icon("lock"), unpaidWords(words, usage).join(". ")),
    ];
    if (state === "awaited") return [cards, pay];
    const offered = usage?.plans.find(({ id }) => id === (state ? usage.unpaid.plan : plan));
    const price = offered && this.#price(offered, usage.held?.interval ?? "month");
    const counted = named(usage?.dimensions, dimension);
    const name = offered?.name ?? (plan && words.name(plan));
    const choice = { plan: offered?.id ?? plan, dimension };
    return [
      [...cards, offered && offer(words, offered, price, counted, !state)],
      this.buy("go", name ? words.choose(name) : words.seePlans, choice, price),
    ];
  }

  #pack(words, pack, dimension) {
    const [price, days] = [this.#price(pack), pack.expires_after_days];
    const button = this.buy(`pack:${pack.id}`, words.buy, { pack: pack.id, dimension }, price);
    if (button) button.ariaLabel = `${words.buy} ${pack.name}`;
    const terms = [words.once(words.money(price)), days && words.lasts(days)];
    const text = div("text", h("b", {}, pack.name), h("p", {}, terms.filter(Boolean).join(" · ")));
    return div("pack card", text, button);
  }

  #price(sold, interval) {
    return priceOf(sold, interval, this.getAttribute("currency"));
  }
}

function explain(words, { reason, dimension, requested, unpaid, quota, isOver }, state, usage) {
  const locked = ["info", "lock"];
  if (isOver) return ["info", "check", words.roomNow, words.tryAgain];
  if (unpaid && unpaidState(usage) === "on_hold") {
    return ["danger", "danger", words.unpaid, words.payToUse];
  }
  if (reason === "no_subscription") return [...locked, words.planless, words.pickPlan];
  const lacks = words.lacks(words.name(dimension));
  if (reason === "not_in_plan") return [...locked, words.excluded, lacks];
  if (reason === "budget_exceeded") return ["warning", "warning", words.overBudget, words.askAdmin];
  if (state === "zero") return [...locked, words.zero, words.pickPlan];
  if (/exhausted|over/.test(state)) return ["danger", "danger", words[state], words.noMore];
  // A request may need more of a pool than it names, for its actions.
  const counts = requested > quota.remaining && [requested, quota.remaining].map(words.number);
  return ["warning", "warning", words.tooMuch, counts ? words.needs(...counts) : words.tooLittle];
}

function offer(words, plan, price, quota, fits) {
  const included = quota && allowance(words, plan, quota);
  return div(
    "offer card",
    fits && div("small", words.fits),
    div("row", h("b", {}, plan.name), priceTag(words, plan, price)),
    included && div("row", div("muted", words.name(quota.dimension)), div("", included)),
  );
}
