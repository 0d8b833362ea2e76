// All that the widgets say, and how they write numbers, dates and money.

const en = {
  loading: "Loading…",
  error: "Usage is unavailable",
  unused: "Nothing was used",
  lastDays: (days) => (days > 1 ? `in the last ${days} days` : "today"),
  daysIn: (zone) => `Time zone: ${zone}`,
  ownUse: "Only your own use",
  others: "Others",
  unnamed: "Not specified",
  day: "Day",
  total: "Total",
  noPlans: "Plans are unavailable",
  warning: "Near the limit",
  exhausted: "Limit reached",
  over: "Over the limit",
  zero: "Your plan allows none",
  excluded: "Not in your plan",
  planless: "No active plan",
  unlimited: "Unlimited",
  observed: "Not enforced",
  of: (limit) => `of ${limit}`,
  used: "used",
  left: (count) => `${count} left`,
  overBy: (count) => `${count} over`,
  resets: (date) => `Resets ${date}`,
  trial: (plan) => `Your ${plan} trial is ending`,
  trialEnds: (date) => `It ends on ${date}.`,
  failed: "Your payment failed",
  payBy: (date, plan) => `Pay by ${date} to keep ${plan}.`,
  unpaid: "Payment needed",
  payToUse: "Your plan is on hold until it is paid.",
  startsOncePaid: (plan) => `${plan} starts once it is paid`,
  untilThen: (plan) => `Until then, you are on ${plan}.`,
  ended: (plan) => `Your ${plan} plan ended because it was not paid`,
  nowOn: (plan) => `You are now on ${plan}.`,
  pay: "Go to payment",
  seePlans: "See plans",
  choose: (plan) => `Choose ${plan}`,
  dismiss: "Dismiss",
  close: "Close",
  tooMuch: "This would exceed your limit",
  needs: (count, left) => `Needs ${count}, and ${left} ${left === "1" ? "is" : "are"} left.`,
  wait: (date) => `You can try again on ${date}.`,
  roomNow: "More is available now",
  tryAgain: "Close this and try again.",
  buy: "Buy",
  once: (price) => `${price}, paid once`,
  lasts: (days) => `Lasts ${days} ${days > 1 ? "days" : "day"}`,
  noCheckout: "Checkout could not be opened. Try again.",
  toBudget: "Go to budgets",
  overBudget: "This would exceed your budget",
  askAdmin: "An admin of your account can raise it.",
  tooLittle: "It needs more than is left.",
  noMore: "Nothing more can be used for now.",
  lacks: (name) => `Your plan does not include ${name}.`,
  pickPlan: "Choose a plan to continue.",
  fits: "Has room for this",
  plans: "Plans",
  current: "Current plan",
  switchTo: (billed) => `Switch to ${billed.toLowerCase()}`,
  free: "No charge",
  trialDays: (days) => `${days}-day trial`,
  included: "Included",
  absent: "Not included",
  perSeat: "per seat",
  each: (costs) => `${costs} per unit`,
  session: "session",
  per: {
    minute: "/ minute",
    hour: "/ hour",
    day: "/ day",
    week: "/ week",
    month: "/ month",
    quarter: "/ quarter",
    year: "/ year",
    period: "/ billing period",
  },
  billed: { week: "Weekly", month: "Monthly", quarter: "Quarterly", year: "Yearly" },
};

const pt = {
  loading: "Carregando…",
  error: "Uso indisponível",
  unused: "Nada foi usado",
  lastDays: (days) => (days > 1 ? `nos últimos ${days} dias` : "hoje"),
  daysIn: (zone) => `Fuso horário: ${zone}`,
  ownUse: "Somente o seu uso",
  others: "Outros",
  unnamed: "Não informado",
  day: "Dia",
  total: "Total",
  noPlans: "Planos indisponíveis",
  warning: "Perto do limite",
  exhausted: "Limite atingido",
  over: "Acima do limite",
  zero: "Seu plano tem limite zero",
  excluded: "Fora do seu plano",
  planless: "Nenhum plano ativo",
  unlimited: "Ilimitado",
  observed: "Sem bloqueio",
  of: (limit) => `de ${limit}`,
  used: "em uso",
  left: (count) => `${count === "1" ? "Resta" : "Restam"} ${count}`,
  overBy: (count) => `${count} a mais`,
  resets: (date) => `Renova em ${date}`,
  trial: (plan) => `Seu teste do plano ${plan} está acabando`,
  trialEnds: (date) => `Ele termina em ${date}.`.replace("..", "."),
  failed: "Seu pagamento falhou",
  payBy: (date, plan) => `Pague até ${date} para manter o plano ${plan}.`,
  unpaid: "Pagamento pendente",
  payToUse: "Seu plano está suspenso até o pagamento.",
  startsOncePaid: (plan) => `O plano ${plan} começa após o pagamento`,
  untilThen: (plan) => `Até lá, vale o plano ${plan}.`,
  ended: (plan) => `Seu plano ${plan} terminou por falta de pagamento`,
  nowOn: (plan) => `Agora vale o plano ${plan}.`,
  pay: "Ir para o pagamento",
  seePlans: "Ver planos",
  choose: (plan) => `Escolher ${plan}`,
  dismiss: "Dispensar",
  close: "Fechar",
  tooMuch: "Isso ultrapassaria seu limite",
  needs: (count, left) => `Precisa de ${count}, e ${left === "1" ? "resta" : "restam"} ${left}.`,
  wait: (date) => `Você pode tentar de novo em ${date}.`.replace("..", "."),
  roomNow: "Há mais disponível agora",
  tryAgain: "Feche este aviso e tente de novo.",
  buy: "Comprar",
  once: (price) => `${price}, pagamento único`,
  lasts: (days) => `Vale por ${days} ${days > 1 ? "dias" : "dia"}`,
  noCheckout: "Não foi possível abrir o pagamento. Tente de novo.",
  toBudget: "Ir para os orçamentos",
  overBudget: "Isso ultrapassaria seu orçamento",
  askAdmin: "Um administrador da sua conta pode aumentá-lo.",
  tooLittle: "O que resta não é suficiente.",
  noMore: "Não é possível usar mais por enquanto.",
  lacks: (name) => `Seu plano não inclui ${name}.`,
  pickPlan: "Escolha um plano para continuar.",
  fits: "Comporta este uso",
  plans: "Planos",
  current: "Plano atual",
  switchTo: (billed) => `Mudar para ${billed.toLowerCase()}`,
  free: "Sem custo",
  trialDays: (days) => `Teste de ${days} ${days > 1 ? "dias" : "dia"}`,
  included: "Incluído",
  absent: "Não incluído",
  perSeat: "por assento",
  each: (costs) => `${costs} por unidade`,
  session: "por sessão",
  per: {
    minute: "/ minuto",
    hour: "/ hora",
    day: "/ dia",
    week: "/ semana",
    month: "/ mês",
    quarter: "/ trimestre",
    year: "/ ano",
    period: "/ ciclo",
  },
  billed: { week: "Semanal", month: "Mensal", quarter: "Trimestral", year: "Anual" },
};

// A key may be "constructor".
export const entry = (object, key) => (Object.hasOwn(object ?? {}, key) ? object[key] : undefined);

export function wordsFor(tag, labels) {
  const language = /^pt\b/i.test(tag) ? "pt" : "en";
  const locale = language === "pt" ? "pt-BR" : /^en-[a-z]{2}$/i.test(tag) ? tag : "en";
  return {
    ...{ en, pt }[language],
    locale,
    number: (value) => BigInt(value).toLocaleString(locale),
    rates(costs = {}) {
      const format = new Intl.NumberFormat(locale, { maximumFractionDigits: 9 }).format;
      const all = Object.entries(costs).map(([pool, rate]) => `${format(rate)} ${this.name(pool)}`);
      return all.length > 0 && this.each(all.join(" + "));
    },
    // Such as "billing_month", "rolling 1m" or "session 5h".
    span(window) {
      const [kind, length] = window?.replace("billing_", "").split(" ") ?? [];
      if (!length) return this.per[kind];
      const unit = { s: "second", m: "minute", h: "hour", d: "day" }[length.at(-1)];
      const text = parseInt(length).toLocaleString(locale, { style: "unit", unit });
      return kind === "session" ? `/ ${text} ${this.session}` : `/ ${text}`;
    },
    money: ({ amount, currency }) =>
      new Intl.NumberFormat(locale, {
        style: "currency",
        currency,
        minimumFractionDigits: amount.split(".")[1]?.length ?? 0,
        trailingZeroDisplay: "stripIfInteger",
      }).format(amount),
    date(instant, now = Date.now()) {
      const date = new Date(instant);
      return date.toLocaleString(locale, {
        month: "short",
        day: "numeric",
        ...(date - new Date(now) > 300 * 864e5 && { year: "numeric" }),
        ...(date.getHours() + date.getMinutes() && { hour: "numeric", minute: "2-digit" }),
      });
    },
    name(key) {
      const given = entry(labels, key);
      if (typeof given === "string") return given;
      const capitals = /\b(ai|api|sms|sso)\b|^./g;
      const plain = key.replaceAll("_", " ").replace(capitals, (each) => each.toUpperCase());
      return given?.[language] ?? plain;
    },
  };
}
