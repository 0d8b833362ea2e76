import { div, h, icon, Widget } from "./element.js";
import { describeIn } from "./meter.js";

// What became of a plan that was not paid for, and what applies in its place.
export function unpaidWords(words, { unpaid, plan_name: own }) {
  const { state, plan_name: name } = unpaid ?? {};
  if (state === "awaited") return [words.startsOncePaid(name), own ? words.untilThen(own) : ""];
  if (state === "ended") return [words.ended(name), own ? words.nowOn(own) : words.pickPlan];
  return [words.unpaid, words.payToUse];
}

// A server of 0.1.0 does not say which.
export const unpaidState = (usage) => usage?.unpaid?.state ?? "on_hold";

export class Banner extends Widget {
  #dismissed = new Map();

  constructor() {
    super(h("div", { role: "status" }));
  }

  render(words, usage) {
    if (!usage) return;
    const [billing, limits] = [this.#billing(words, usage), this.#limits(words, usage)];
    // A dismissal ends with the state that it was for, so that the notice can come again.
    const marks = new Map([billing ?? {}, ...limits].map(({ key, mark }) => [key, mark]));
    for (const [key, mark] of this.#dismissed) {
      if (usage.tenant_id + marks.get(key) !== mark) this.#dismissed.delete(key);
    }
    const isShown = (each) => each && !this.#dismissed.has(each.key);
    return [billing, limits.find(isShown)]
      .filter(isShown)
      .map((each) => this.#notice(words, each, each.mark && usage.tenant_id + each.mark));
  }

  #billing(words, usage) {
    const { plan_name: plan, grace_ends_at: deadline, trial_ends_at: trialEnd, as_of: now } = usage;
    const pay = () => this.link("pay", words.pay, { kind: "payment" });
    const choose = (id, name) => {
      const isSold = id === usage.plan || usage.plans.some((each) => each.id === id);
      return isSold
        ? this.link("keep", words.choose(name), { kind: "upgrade", plan: id })
        : this.link("keep", words.seePlans, { kind: "upgrade" });
    };
    if (deadline) {
      const says = [words.failed, words.payBy(words.date(deadline, now), plan)];
      return { tone: "danger", says, link: pay() };
    }
    const [state, lost] = [usage.payment_required && unpaidState(usage), usage.unpaid];
    if (state === "on_hold") {
      return { tone: "danger", says: unpaidWords(words, usage), link: pay() };
    }
    const calm = { tone: "info", key: "billing" };
    if (trialEnd) {
      const says = [words.trial(plan), words.trialEnds(words.date(trialEnd, now))];
      return { ...calm, says, link: choose(usage.plan, plan), mark: trialEnd };
    }
    if (!state) return;
    const link = state === "ended" ? choose(lost.plan, lost.plan_name) : pay();
    return { ...calm, says: unpaidWords(words, usage), link, mark: state + lost.plan };
  }

  // The nearest comes first.
  #limits(words, usage) {
    const wanted = this.getAttribute("dimensions")?.split(/[\s,]+/);
    const mustPay = usage.payment_required && unpaidState(usage) === "on_hold";
    return usage.quotas
      .filter(({ dimension }) => wanted?.includes(dimension) ?? true)
      .map((quota) => ({ ...quota, ...describeIn(words, usage, quota) }))
      .filter(({ tone }) => tone)
      .sort((a, b) => b.percent - a.percent)
      .map(({ tone, state, dimension, count, unit, rest, resets, limit, window_end: end }) => ({
        tone,
        says: [
          `${words.name(dimension)}: ${words[state].toLowerCase()}`,
          [`${count} ${unit} ${words.used}`, rest, resets].filter(Boolean).join(" · "),
        ],
        link: !mustPay && this.link("plans", words.seePlans, { kind: "upgrade", dimension }),
        key: `:${dimension}`,
        mark: state + limit + end,
      }));
  }

  #notice(words, { tone, says: [title, text], link, key }, mark) {
    const onclick = () => {
      this.#dismissed.set(key, mark);
      this.update();
    };
    const id = key === "billing" ? key : "limit";
    const dismisses = { id, "aria-label": words.dismiss, "data-mark": mark, onclick };
    return h(
      "div",
      { class: `notice ${tone}`, part: "notice" },
      icon(tone),
      div("message", div("text", h("b", {}, title), h("p", {}, text)), link),
      mark && h("button", { class: "dismiss", ...dismisses }, icon("close")),
    );
  }
}
