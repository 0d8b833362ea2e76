/** Turns a request into bytes, and refuses what protobuf would quietly change or drop. */

import {
  create,
  type DescField,
  type DescMessage,
  type MessageInitShape,
  ScalarType,
  toBinary,
} from "@bufbuild/protobuf";

export function encode<D extends DescMessage>(schema: D, request: MessageInitShape<D>): Uint8Array {
  checkMessage(schema, request);
  return toBinary(schema, create(schema, request));
}

export function exact(name: string, quantity: unknown): bigint {
  const whole = Number.isSafeInteger(quantity) ? BigInt(quantity as number) : quantity;
  if (typeof whole === "bigint" && BigInt.asIntN(64, whole) === whole) return whole;
  throw new RangeError(
    `${name} must be a safe integer or a bigint that fits 64 bits, not ${String(quantity)}.`,
  );
}

export function isRecord(value: unknown): boolean {
  return Object.prototype.toString.call(value) === "[object Object]";
}

function checkMessage(schema: DescMessage, message: object): void {
  // A Struct is written as plain JSON, with any names.
  if (schema.typeName === "google.protobuf.Struct") return;
  for (const [name, value] of Object.entries(message)) {
    if (value === undefined || value === null || name.startsWith("$")) continue;
    const member = schema.members.find((each) => each.localName === name);
    if (!member) {
      const names = schema.members.map((each) => each.localName).join(", ");
      throw new TypeError(`${schema.name} has no field ${name}. It has: ${names}.`);
    }
    if (member.kind === "oneof") {
      const chosen = member.fields.find((each) => each.localName === value.case);
      if (chosen) checkValue(chosen, value.value);
    } else if (member.fieldKind === "list" || member.fieldKind === "map") {
      if (typeof value !== "object") throw new TypeError(`${name} must be a ${member.fieldKind}.`);
      // A Map would be sent as empty.
      if (member.fieldKind === "map" && !isRecord(value)) {
        throw new TypeError(`${name} must be a plain object.`);
      }
      for (const [key, each] of Object.entries(value)) {
        checkValue(member, each, member.fieldKind === "map" ? `${name}.${key}` : name);
      }
    } else {
      checkValue(member, value);
    }
  }
}

function checkValue(field: DescField, value: unknown, name = field.localName): void {
  if (field.message) {
    // A Date has no fields of its own, and would be sent as the year 1970.
    if (typeof value !== "object" || value === null || value instanceof Date) {
      throw new TypeError(`${name} must be a ${field.message.typeName} message.`);
    }
    checkMessage(field.message, value);
  } else if (field.scalar === ScalarType.INT64) {
    exact(name, value);
  } else if (field.scalar === ScalarType.STRING) {
    // UTF-8 has no lone surrogates, so two different keys would become one.
    if (typeof value !== "string" || !value.isWellFormed()) {
      throw new TypeError(`${name} must be a string of well-formed Unicode.`);
    }
  }
}
