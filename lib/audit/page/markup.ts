import { escape } from "@std/html/entities";
import { printable } from "../../document/text.ts";

/** HTML that is safe to put in a page as it is. */
export class Markup {
  constructor(readonly source: string) {}
}

type Part = Markup | string | number | readonly Part[];

function render(part: Part): string {
  if (part instanceof Markup) return part.source;
  return typeof part === "object" ? part.map(render).join("") : escape(printable(String(part)));
}

/** A template in which every value stays text, unless it is {@link Markup} itself. */
export function markup(pieces: TemplateStringsArray, ...parts: readonly Part[]): Markup {
  return new Markup(String.raw({ raw: pieces }, ...parts.map(render)));
}
