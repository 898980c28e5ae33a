import canonicalize from "canonicalize";
import { ProberError } from "../document/error.ts";
import { excerpt } from "../document/faults.ts";
import { readSource } from "../document/parse.ts";
import { verifySeal } from "../document/seal.ts";
import { printable } from "../document/text.ts";
import type { Answer, Vector } from "./vector.ts";

const SHOWN_LENGTH = 200;

async function planFault(expected: object, stdout: string): Promise<string | undefined> {
  const { value } = await readSource(stdout, "its output");
  const shown = (text = "nothing") => printable(text.slice(0, SHOWN_LENGTH));
  for (const [field, wanted] of Object.entries(expected)) {
    const [found, right] = [value[field], wanted].map((each) => canonicalize(each));
    if (found !== right) return `gave ${shown(found)} for ${field}, not ${shown(right)}`;
  }
  await verifySeal(value as { plan_hash: string }, "plan_hash", "its output");
  return undefined;
}

/** How an answer falls short of a vector, if it does. */
export async function faultIn(vector: Vector, answer: Answer): Promise<string | undefined> {
  const { exit_code, stdout } = vector;
  if (answer.exitCode !== exit_code) return `exited with ${answer.exitCode}, not ${exit_code}`;
  if (stdout === undefined) return undefined;
  if (typeof stdout === "string") {
    if (answer.stdout === stdout) return undefined;
    return `printed ${excerpt(answer.stdout)}, not ${excerpt(stdout)}`;
  }
  try {
    return await planFault(stdout, answer.stdout);
  } catch (error) {
    if (error instanceof ProberError) return error.message;
    throw error;
  }
}
