// Every module is named here, so that a browser fetches them all at once.
import "./denials.js";
import "./element.js";
import "./styles.js";
import "./words.js";
import { Banner } from "./banner.js";
import { UsageChart } from "./chart.js";
import { LimitDialog } from "./dialog.js";
import { Meter } from "./meter.js";
import { PlanTable } from "./plans.js";

export { configure, refresh } from "./store.js";

const elements = {
  meter: Meter,
  banner: Banner,
  "limit-dialog": LimitDialog,
  "plan-table": PlanTable,
  usage: UsageChart,
};
const registry = globalThis.customElements;
for (const [name, element] of Object.entries(elements)) {
  if (!registry?.get(`quotum-${name}`)) registry?.define(`quotum-${name}`, element);
}
