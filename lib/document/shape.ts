/** Checks of JSON that comes by the hundred thousand, where a schema would cost too much time. */

import { isObject } from "./faults.ts";

/** Whether a value has some shape. */
export type Check = (value: unknown) => boolean;

export const isText: Check = (value) => typeof value === "string";
export const isNumber: Check = (value) => typeof value === "number" && Math.abs(value) < 2 ** 53;
export const isSwitch: Check = (value) => typeof value === "boolean";
export const isTexts: Check = listOf(isText);
export const isTable: Check = (value) => isObject(value) && Object.values(value).every(isText);

export function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}

export function listOf(check: Check): Check {
  return (value) => Array.isArray(value) && value.every(check);
}

/** An object with at least these fields. */
export function shaped(fields: Record<string, Check>): Check {
  const checks = Object.entries(fields);
  return (value) => isObject(value) && checks.every(([name, check]) => check(value[name]));
}
