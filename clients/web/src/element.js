import { store, unwatch, watch } from "./store.js";
import { styles } from "./styles.js";
import { wordsFor } from "./words.js";

const ICONS = {
  warning: "M8 2 1.5 13.5h13zM8 6.5v3m0 2v.01",
  danger: "M8 1.5a6.5 6.5 0 1 0 .01 0M8 5v3.5m0 2.3v.01",
  info: "M8 1.5a6.5 6.5 0 1 0 .01 0M8 4.5V8l2.3 1.5",
  lock: "M3.5 7h9v7h-9zM5.5 7V4.5a2.5 2.5 0 0 1 5 0V7",
  check: "m3 8.5 3.3 3.3L13 4.5",
  close: "m4 4 8 8m0-8-8 8",
};

// Children are nodes or text, never markup.
export function h(tag, attributes, ...children) {
  const isSvg = tag === "svg" || tag === "path";
  const space = isSvg ? "2000/svg" : "1999/xhtml";
  const node = document.createElementNS(`http://www.w3.org/${space}`, tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") node.onclick = value;
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const div = (names, ...children) => h("div", { class: names }, ...children);
export const icon = (name) =>
  h("svg", { viewBox: "0 0 16 16", "aria-hidden": true }, h("path", { d: ICONS[name] }));

function languageOf(node) {
  return node && (node.closest("[lang]")?.lang ?? languageOf(node.getRootNode().host));
}

// If the page's function throws, only its link is lost. Meters must not stay as they were.
function destination(action) {
  const to = store.options?.[`${action.kind}Url`];
  try {
    return typeof to === "function" ? to(action) : to;
  } catch (error) {
    reportError(error);
  }
}

// On a server there is no HTMLElement, and importing must still work.
export class Widget extends (globalThis.HTMLElement ?? Object) {
  static observedAttributes = ["dimension", "dimensions", "label", "currency", "lang"];
  #drawn;
  #checkout;

  constructor(frame = div("frame")) {
    super();
    this.frame = frame;
    this.attachShadow({ mode: "open" }).adoptedStyleSheets = [styles()];
    this.shadowRoot.append(frame);
  }

  connectedCallback() {
    watch(this);
    this.update();
  }

  disconnectedCallback() {
    unwatch(this);
  }

  attributeChangedCallback() {
    if (this.isConnected) this.update();
  }

  // It leaves alone what has not changed, or a screen reader would repeat it at each poll.
  update() {
    const words = wordsFor(languageOf(this), store.options?.labels);
    const failure =
      this.#checkout?.failedFor === store &&
      h("p", { class: "failure danger", role: "alert" }, words.noCheckout);
    const content = div("content", this.render(words, store.usage, failure));
    if (content.outerHTML === this.#drawn) return;
    this.#drawn = content.outerHTML;
    const focused = this.shadowRoot.activeElement?.id;
    this.frame.lang = words.locale;
    this.frame.replaceChildren(content);
    if (focused) this.shadowRoot.getElementById(focused)?.focus({ preventScroll: true });
  }

  link(id, text, action) {
    const url = destination(action);
    if (!url) return;
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      this.close?.();
      const how = { detail: { ...action, url }, bubbles: true, composed: true, cancelable: true };
      return this.dispatchEvent(new CustomEvent("quotum-action", how));
    };
    const link = h("a", { id, href: url, class: "button", part: "action", onclick }, text);
    return /^(https?|mailto):$/.test(link.protocol) && link;
  }

  // Leads to checkout if the page can open one and the thing has a price. Otherwise it is a link.
  buy(id, text, choice, price) {
    const action = { kind: "upgrade", ...choice };
    if (price?.interval) action.interval = price.interval;
    if (!price || !store.options?.checkout) return this.link(id, text, action);
    const onclick = () => this.#checkOut(id, { ...action, currency: price.currency });
    const state = { "aria-disabled": this.#checkout?.id === id };
    return h("button", { id, class: "button", part: "action", ...state, onclick }, text);
  }

  async #checkOut(id, action) {
    const own = store;
    if (this.#checkout?.id) return;
    this.#checkout = { id };
    this.update();
    try {
      const url = await own.options.checkout(action);
      // Without an address, the page has dealt with it by itself.
      if (url != null && !/^(https?:\/)?\//i.test(url)) {
        throw new TypeError("checkout must return the url of CreateCheckout.");
      }
      this.close?.();
      if (url && own === store) location.assign(url);
      this.#checkout = undefined;
    } catch (error) {
      this.#checkout = { failedFor: own };
      dispatchEvent(new CustomEvent("quotum-error", { detail: error }));
    }
    this.update();
  }

  forgetFailure() {
    if (!this.#checkout?.id) this.#checkout = undefined;
  }
}
