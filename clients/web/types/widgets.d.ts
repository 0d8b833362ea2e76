/** What a tenant chose to do. */
export interface Action {
  kind: "upgrade" | "payment" | "budget";
  /** The plan that was offered or picked, if any. */
  plan?: string;
  /** The pack that was picked, if any. */
  pack?: string;
  /** The currency of the price that was shown. Only `checkout` is told. */
  currency?: string;
  /** The interval of the price that was shown with it. */
  interval?: "week" | "month" | "quarter" | "year";
  /** The dimension whose limit led here, if any. */
  dimension?: string;
}

/** An address, or a function that makes one. Without an address, the link is left out. */
export type Destination = string | ((action: Action) => string | undefined);

export interface Options {
  /** The tenant that the page is about. Another tenant's token shows nothing. */
  tenant: string;
  /** Asks your backend for the token of CreateWidgetToken. Called again when that has expired. */
  getToken(): string | Promise<string>;
  /** Quotum's HTTP address. It can be left out if Quotum served the script. */
  url?: string;
  upgradeUrl?: Destination;
  paymentUrl?: Destination;
  /** Where budgets are changed. Give it only for a viewer who may change them. */
  budgetUrl?: Destination;
  /**
   * Asks your backend to call CreateCheckout, and returns its `url`. With it, the buttons of plans
   * and packs that have a price lead there in place of `upgradeUrl`.
   */
  checkout?(action: Action): string | void | Promise<string | void>;
  /** Names for dimensions and features, by key, and for a chart's groups, as `entity.member:ana`. */
  labels?: Record<string, string | { en?: string; pt?: string }>;
}

/** Sets up every widget of the page, and forgets what they showed. `null` signs out. */
export function configure(options: Options | null): void;

/** Reads usage again, as after a use. It never rejects: see the event `quotum-error`. */
export function refresh(): Promise<void>;

export interface LimitDialog extends HTMLElement {
  /**
   * Opens for a denial: a problem document, a CheckAndConsume answer or a QuotaExceeded, as an
   * object or as JSON text. For anything else it returns false and stays closed.
   */
  show(denial: unknown): boolean;
  close(): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "quotum-meter": HTMLElement;
    "quotum-usage": HTMLElement;
    "quotum-banner": HTMLElement;
    "quotum-plan-table": HTMLElement;
    "quotum-limit-dialog": LimitDialog;
  }
  interface GlobalEventHandlersEventMap {
    /** A link was chosen. Prevent the default to navigate by yourself. */
    "quotum-action": CustomEvent<Action & { url: string }>;
  }
  interface WindowEventMap {
    /** Usage could not be read, or `checkout` failed. */
    "quotum-error": CustomEvent<Error>;
  }
}
