import { store, watch } from "./v1/store.js";
import { configure } from "./v1/widgets.js";

const RETRY_MS = 2000;
const LABELS = {
  api_calls: { pt: "Chamadas de API" },
  credits: { pt: "Créditos" },
  daily_credits: { pt: "Créditos diários" },
  emails: { en: "E-mails", pt: "E-mails" },
  images: { pt: "Imagens" },
  member_credits: { pt: "Créditos do membro" },
  messages: { pt: "Mensagens" },
  projects: { pt: "Projetos" },
  seats: { pt: "Assentos" },
  support: { pt: "Suporte" },
};

const find = (selector) => document.querySelector(selector);
const viewer = () => ({ tenant_id: find("#tenant").value, entity: find("#entity").value });
const chart = document.createElement("quotum-usage");
let failedAt, listed;

function say(text) {
  find("output").textContent = text;
  failedAt = undefined;
}

// It stays until usage has been read again.
function complain({ message }) {
  say(message);
  failedAt = { usage: store.usage };
}

async function get(path, query) {
  const response = await fetch(`demo/${path}?${new URLSearchParams(query)}`);
  const body = await response.json();
  if (!response.ok) throw new Error(body.message);
  return body;
}

async function persist(path, query) {
  for (;;) {
    try {
      return await get(path, query);
    } catch (error) {
      complain(error);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

// The choice is kept if it is still on offer.
function offer(select, options, wanted = select.value) {
  const option = ([value, text]) => new Option(text ?? value, value, false, value === wanted);
  select.replaceChildren(...options.map(option));
}

async function showTenant() {
  const tenant = find("#tenant").value;
  history.replaceState(null, "", `?${new URLSearchParams({ tenant })}`);
  offer(find("#entity"), [["", "The whole tenant"]]);
  showViewer();
  const { entities, labels } = await persist("labels", { tenant_id: tenant });
  if (tenant !== find("#tenant").value) return;
  find("#entity").append(...entities.map((each) => new Option(each.replace("=", " "), each)));
  offer(find("#group-by"), [["action"], ...labels.map((each) => [each]), ["", "Nothing"]]);
  showChart();
}

function showViewer() {
  const who = viewer();
  say("");
  configure({
    tenant: who.tenant_id,
    getToken: async () => (await get("token", who)).token,
    upgradeUrl: ({ plan }) => (plan ? `/billing/plans/${plan}` : "/billing/plans"),
    paymentUrl: "/billing/payment",
    budgetUrl: who.entity ? undefined : "/billing/budgets",
    checkout: ({ plan, pack }) => say(`In your application, this opens checkout: ${pack ?? plan}`),
    labels: LABELS,
  });
}

function showChart() {
  if (!find("#dimension").value) return;
  for (const name of ["dimension", "group-by"]) chart.setAttribute(name, find(`#${name}`).value);
  if (!chart.isConnected) find("#chart").append(chart);
}

function showDimensions({ dimensions, entity_kinds }) {
  const isOwn = ({ per }) => !per || entity_kinds.includes(per);
  const spent = dimensions.flatMap(({ costs }) => Object.keys(costs));
  const isPool = ({ dimension }) => spent.includes(dimension);
  const isLimit = (each) => isOwn(each) && !Object.keys(each.costs).length;
  const ordered = dimensions.toSorted((one, other) => isPool(other) - isPool(one));
  const limits = ordered.filter(isLimit).map(({ dimension }) => dimension);
  if (`${limits}` === listed) return;
  listed = `${limits}`;
  find("#meters").replaceChildren(...limits.map(meter));
  find("#attempts").replaceChildren(...limits.map(attempt));
  const charted = ordered.filter(({ caps }) => !caps).map(({ dimension }) => [dimension]);
  offer(find("#dimension"), charted);
  showChart();
}

function meter(dimension) {
  const element = document.createElement("quotum-meter");
  element.setAttribute("dimension", dimension);
  return element;
}

function attempt(dimension) {
  const button = document.createElement("button");
  button.textContent = dimension;
  button.onclick = async () => {
    const answer = await get("denial", { ...viewer(), dimension });
    const isDenied = find("quotum-limit-dialog").show(answer);
    say(isDenied ? "" : `That would be allowed: nothing limits ${dimension} for this tenant.`);
  };
  return button;
}

function showLanguage() {
  for (const widget of document.querySelectorAll("main > *")) {
    if (widget.shadowRoot || widget.matches(".card")) widget.lang = find("#language").value;
  }
}

find("#tenant").onchange = showTenant;
find("#entity").onchange = showViewer;
find("#dimension").onchange = find("#group-by").onchange = showChart;
find("#language").onchange = showLanguage;
find("#theme").onchange = ({ target }) => (find("html").style.colorScheme = target.value);
addEventListener("quotum-error", ({ detail }) => complain(detail));
addEventListener("unhandledrejection", ({ reason }) => complain(reason));
addEventListener("quotum-action", (event) => {
  event.preventDefault();
  say(`In your application, this leads to ${event.detail.url}`);
});
watch({
  update() {
    if (!store.usage) return;
    if (failedAt && failedAt.usage !== store.usage) say("");
    showDimensions(store.usage);
  },
});

const tenants = await persist("tenants");
if (tenants.length) {
  const options = tenants.map(({ id, name }) => [id, name || id]);
  offer(find("#tenant"), options, new URLSearchParams(location.search).get("tenant"));
  showTenant();
} else {
  configure(null);
  say("There are no demo tenants. Run `quotum dev` with a new --data-dir and no --catalog.");
}
