// Reads a denial in any of its forms, and keeps it true as usage changes.

import { named, pastCap } from "./meter.js";

const REASONS = ["limit_exceeded", "not_in_plan", "no_subscription", "budget_exceeded"];

// JSON numbers past 2^53 are rounded, and a rounded count is left out.
const exact = (value) =>
  /^\d+$/.test(value) && (typeof value !== "number" || value < 2 ** 53) ? BigInt(value) : undefined;

const field = (object, name) =>
  object?.[name] ?? object?.[name.replace(/_(.)/g, (_, letter) => letter.toUpperCase())];

const instant = (given) => (given?.seconds ? Number(given.seconds) * 1000 : given);

export function parse(given) {
  if (typeof given === "string") {
    given = JSON.parse(
      given,
      (_, value, raw) => (value >= 2 ** 53 && raw?.source.match(/^\d+$/)?.[0]) || value,
    );
  }
  const code = field(given, "denial_reason");
  const name = `${code ?? given.reason}`.toLowerCase().replace(/^denial_reason_/, "");
  const reason = REASONS[code - 1] ?? REASONS.find((each) => each === name);
  const dimension = `${field(given, "denied_dimension") ?? given.dimension ?? ""}`;
  const quotas = [...(given.quotas ?? []), ...(field(given, "related_quotas") ?? [])];
  const quota = named(quotas, dimension) ?? given;
  const [used, limit] = [exact(quota.used ?? 0), exact(quota.limit)];
  const retry = instant(field(given, "retry_at") ?? field(given, "resets_at"));
  return (
    reason && {
      reason,
      dimension,
      retry,
      entity: quota.entity,
      requested: exact(given.requested),
      plan: field(given, "upgrade_plan") || undefined,
      packs: [...(given.packs ?? [])],
      unpaid: field(given, "payment_required"),
      saysRemaining: quota.remaining != null,
      quota: used != null &&
        limit != null && {
          used,
          limit,
          in_plan: true,
          level: "warning",
          remaining: exact(quota.remaining) ?? (used < limit ? limit - used : 0n),
          window_end: instant(field(quota, "window_end")) ?? retry,
        },
    }
  );
}

// What is left of a denial, given usage that was read after it. `first` is the first such reading.
export function since(denial, usage, first) {
  const { dimension, entity, requested } = denial;
  const [terms, live] = [named(usage.dimensions, dimension), named(usage.quotas, dimension)];
  const now = {
    ...denial,
    unpaid: denial.unpaid && usage.payment_required,
    plan: denial.plan === usage.plan ? undefined : denial.plan,
  };
  // The token shows nothing of another entity's count.
  const isOwn = live ? live.entity === entity : usage.entity_kinds?.includes(terms?.per);
  if (!terms || (terms.per && !isOwn)) return now;
  // A cap that no longer limits anything has no quota.
  if (!live && usage.plan) return { ...now, quota: false, isOver: true };
  if (live?.is_observed) return { ...now, quota: live, isOver: true };
  if (!live?.in_plan) {
    return { ...now, quota: false, reason: usage.plan ? "not_in_plan" : "no_subscription" };
  }
  // A document of 0.1.0 does not say what grants have left.
  const { quota, saysRemaining } = denial;
  const before = quota && (saysRemaining ? quota : named(first.quotas, dimension));
  const [left, had] = [BigInt(live.remaining ?? 0), BigInt(before?.remaining ?? 0)];
  const isOver =
    live.limit == null ||
    (left > had && left >= (requested ?? 0)) ||
    pastCap(usage, terms) > pastCap(first, terms);
  const reason = denial.reason === "budget_exceeded" ? denial.reason : "limit_exceeded";
  return { ...now, reason, isOver, quota: { ...live, level: isOver ? live.level : "warning" } };
}
