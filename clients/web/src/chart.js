import { div, h, Widget } from "./element.js";
import { get, store } from "./store.js";
import { entry } from "./words.js";

export class UsageChart extends Widget {
  static observedAttributes = [...Widget.observedAttributes, "group-by", "days"];
  #reading;

  render(words, usage) {
    const given = (name) => this.getAttribute(name) ?? "";
    const [dimension, groupBy] = [given("dimension"), given("group-by")];
    const query = { dimension, group_by: groupBy, days: given("days") };
    const key = JSON.stringify(query);
    // Replaced whole, so that a late answer cannot reach another tenant or dimension.
    if (this.#reading?.store !== store || this.#reading.key !== key) this.#reading = { store, key };
    const reading = this.#reading;
    if (usage && reading.usage !== usage && !reading.isBusy) this.#read(reading, usage, query);

    const name = this.getAttribute("label") ?? words.name(dimension);
    const history = usage && reading.history;
    let state = reading.hasFailed || store.failures ? "error" : "loading";
    if (history) state = history.groups.length ? "ok" : "unused";
    const told = { "data-state": state, "aria-busy": state === "loading" };
    const count = history && h("b", {}, rounded(words, history.all.total));
    const note = history && words.lastDays(history.days.length);
    const groups = history && groupBy ? named(words, groupBy, history.groups) : [];
    return h(
      "div",
      { class: "chart", part: "chart", ...told },
      div("row", h("b", { part: "label" }, name), history && div("count", count, ` ${note}`)),
      state === "ok" ? plot(words, history, groups) : div("placeholder", words[state]),
      groups.length > 0 && legend(words, groups),
      state === "ok" && div("unseen", table(words, `${name} ${note}`, history, groups)),
      history &&
        div(
          "row small",
          div("", words.daysIn(history.time_zone.replaceAll("_", " "))),
          usage.entity_kinds.length > 0 && div("", words.ownUse),
        ),
    );
  }

  // It follows each reading of the meters, and so shares their polling and refresh().
  async #read(reading, usage, query) {
    Object.assign(reading, { usage, isBusy: true });
    let failure;
    reading.history = await get("history", query).catch((error) => void (failure = error));
    Object.assign(reading, { isBusy: false, hasFailed: !reading.history });
    if (reading !== this.#reading || !this.isConnected) return;
    this.update();
    if (failure) dispatchEvent(new CustomEvent("quotum-error", { detail: failure }));
  }
}

function named(words, groupBy, groups) {
  return groups.map(({ name, ...sums }, place) => {
    const given = entry(store.options.labels, `${groupBy}:${name}`);
    let label = (typeof given === "string" ? given : given?.[words.locale.slice(0, 2)]) ?? name;
    if (!name) label = name === null ? words.others : words.unnamed;
    else if (groupBy === "action") label = words.name(name);
    return { ...sums, label, colour: name === null ? "others" : `c${place}` };
  });
}

// Intl keeps a decimal string exact.
const exact = (words, text) =>
  new Intl.NumberFormat(words.locale, { maximumFractionDigits: 12 }).format(text);

const rounded = (words, text) =>
  new Intl.NumberFormat(words.locale, {
    maximumFractionDigits: 2,
    maximumSignificantDigits: 2,
    roundingPriority: "morePrecision",
  }).format(text);

// The days are the tenant's, so the viewer's zone must not move them.
const dayName = (words, day) =>
  new Date(day).toLocaleString(words.locale, { month: "short", day: "numeric", timeZone: "UTC" });

// A round number whose half is round too.
function ceiling(highest) {
  const unit = 10 ** Math.floor(Math.log10(highest));
  return [1, 2, 4, 6, 8, 10].find((times) => times * unit >= highest) * unit;
}

function plot(words, { days, all }, groups) {
  const stacked = groups.length ? groups : [{ ...all, colour: "c0" }];
  // A stock can shrink, which only the table shows.
  const stacks = days.map((_, at) => stacked.filter(({ by_day }) => by_day[at] > 0));
  const heights = stacks.map((stack, at) => stack.reduce((sum, each) => sum + +each.by_day[at], 0));
  const top = ceiling(Math.max(...heights) || 2);
  const columns = stacks.map((stack, at) => {
    const parts = stack.map(({ by_day, colour }) => {
      const part = h("div", { class: colour, part: "segment" });
      part.style.height = `${(100 * by_day[at]) / top}%`;
      return part;
    });
    const lines = [{ ...all, label: dayName(words, days[at]) }, ...stack.filter((e) => e.label)];
    const title = lines.map(({ label, by_day }) => `${label}: ${rounded(words, by_day[at])}`);
    return h("div", { class: "day", title: title.join("\n") }, parts);
  });
  const short = { notation: "compact", maximumSignificantDigits: 2 };
  const ticks = [top, top / 2, 0].map((each) => each.toLocaleString(words.locale, short));
  const middle = days.length > 6 ? [days[days.length >> 1]] : [];
  const dates = [...new Set([days[0], ...middle, days.at(-1)])].map((day) => dayName(words, day));
  const marks = (names, texts) => div(names, texts.map((text) => div("", text)));
  return h(
    "div",
    { class: "plot", "aria-hidden": true },
    marks("ticks small", ticks),
    div("days", columns),
    marks("dates small", dates),
  );
}

function legend(words, groups) {
  const item = ({ label, colour, total }) =>
    div("key", div(colour), h("bdi", {}, label), div("muted", rounded(words, total)));
  return h("div", { class: "legend", part: "legend", "aria-hidden": true }, groups.map(item));
}

function table(words, caption, { days, all }, groups) {
  const columns = [...groups, { ...all, label: words.total }];
  const row = (heading, cellOf) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, heading),
      columns.map((each) => h("td", {}, exact(words, cellOf(each)))),
    );
  const headings = [words.day, ...columns.map(({ label }) => label)];
  const head = headings.map((text) => h("th", { scope: "col" }, text));
  const body = days.map((day, at) => row(dayName(words, day), ({ by_day }) => by_day[at]));
  const foot = row(words.total, ({ total }) => total);
  return h(
    "table",
    {},
    h("caption", {}, caption),
    h("thead", {}, h("tr", {}, head)),
    h("tbody", {}, body),
    h("tfoot", {}, foot),
  );
}
