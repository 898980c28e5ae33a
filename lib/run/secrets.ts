/** The names of variables that look like credentials. */
export const CREDENTIAL_NAME: RegExp = new RegExp(
  "TOKEN(?!IZER)|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|(API|ACCESS|PRIVATE)_?KEY|WEBHOOK|" +
    "CONNECTION_?STRING|AUTHORIZATION|(^|_)(KEYS?|PASS|PAT|AUTH|COOKIE|DSN|JWT|BEARER)(_|$)|_PWD$",
  "i",
);
const NAMES_A_PLACE = /_(FILE|PATH|DIR|SOCK)$/i;
const SWITCH = /^(true|false|none|null)$/i;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/]+)@/g;

/** Anything shorter turns up in all text by chance. */
const SHORTEST = 4;
/** Anything shorter is redacted only as a whole word, so that `test` leaves `tests/` alone. */
const SHORTEST_WITHIN_WORDS = 8;
/** A stretch this long of a secret is redacted alone, unless it could be ordinary words. */
const STRETCH = 10;
const WORDS = /^([^A-Z0-9]*|[^a-z1-9]*)$/;
const LONGEST_HELD_WORD = 128;

/** What stands in for a secret. */
export const MASK = "[redacted]";

/** Whether redacting some secret could have turned `original` into `redacted`. */
export function isRedactionOf(redacted: string, original: string): boolean {
  const [first, ...rest] = redacted.split(MASK);
  const last = rest.pop();
  if (last === undefined || !original.startsWith(first!)) return redacted === original;
  let at = first!.length;
  for (const piece of rest) {
    at = original.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return original.slice(at).endsWith(last);
}

/** A value as it is, and as Python, pytest's ids, JSON and URLs spell it. */
function spellings(value: string): string[] {
  const json = JSON.stringify(value).slice(1, -1);
  const repr = json.replaceAll('\\"', '"');
  const ascii = repr.replace(/[^ -~]/gu, (character) => {
    const code = character.codePointAt(0)!;
    const [letter, width] = code < 0x100 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
    return `\\${letter}${code.toString(16).padStart(width as number, "0")}`;
  });
  const lines = value.split(/[\r\n]+/).map((line) => line.trim())
    .filter((line) => line.length >= SHORTEST_WITHIN_WORDS);
  const url = encodeURIComponent(value.toWellFormed());
  return [value, value.trim(), json, repr, repr.replaceAll("'", "\\'"), ascii, url, ...lines];
}

/** Removes the values of credential-like environment variables from text. */
export class Redactor {
  readonly #secrets: readonly string[];
  readonly #stretches = new Set<string>();
  readonly #pattern: RegExp | undefined;

  /** `names` are variables to treat as credentials whatever they are called. */
  constructor(environment: Readonly<Record<string, string>>, names: readonly string[] = []) {
    const values = Object.entries(environment).flatMap(([name, value]) => {
      const secret = names.includes(name) ||
        CREDENTIAL_NAME.test(name) && !NAMES_A_PLACE.test(name) && !SWITCH.test(value);
      const passwords = Array.from(value.matchAll(URL_PASSWORD), (match) => match[1]!);
      return secret ? [value, ...passwords] : passwords;
    });
    this.#secrets = [...new Set(values.flatMap(spellings))]
      .filter((secret) => secret.trim().length >= SHORTEST).sort((a, b) => b.length - a.length);
    for (const secret of this.#secrets) {
      for (let at = 0; at + STRETCH <= secret.length; at++) {
        const stretch = secret.slice(at, at + STRETCH);
        if (!WORDS.test(stretch)) this.#stretches.add(stretch);
      }
    }
    const patterns = this.#secrets.map((secret) => {
      const literal = secret.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
      return secret.length < SHORTEST_WITHIN_WORDS ? `(?<!\\w)${literal}(?!\\w)` : literal;
    });
    this.#pattern = patterns.length > 0 ? new RegExp(patterns.join("|"), "g") : undefined;
  }

  /** The text without secrets, also those that pytest shortened to `start...end`. */
  redact(text: string): string {
    if (!this.#pattern) return text;
    const pieces = text.replace(this.#pattern, MASK).split("...");
    return this.#redactStretches(
      pieces.map((piece, index) => {
        const start = index > 0 ? this.endOfSecretAtStart(piece, SHORTEST) : 0;
        const rest = piece.slice(start);
        const end = index < pieces.length - 1 ? this.#startOfSecretAtEnd(rest, SHORTEST) : 0;
        return (start ? MASK : "") + rest.slice(0, rest.length - end) + (end ? MASK : "");
      }).join("..."),
    );
  }

  /** Whether text holds a secret that could not be an ordinary word, as `postgres` could. */
  reveals(text: string): boolean {
    return this.#secrets.some((secret) => !/^[a-z_-]*$/.test(secret) && text.includes(secret));
  }

  #redactStretches(text: string): string {
    let redacted = "";
    let done = 0;
    for (let at = 0; this.#stretches.size > 0 && at + STRETCH <= text.length; at++) {
      if (!this.#stretches.has(text.slice(at, at + STRETCH))) continue;
      if (at >= done) redacted += text.slice(done, at) + MASK;
      done = at + STRETCH;
    }
    return redacted + text.slice(done);
  }

  /** How much of a stream's text so far must wait for what follows before it can be redacted. */
  undecidedLength(text: string): number {
    if (!this.#pattern) return 0;
    const word = /[\w+/]*$/.exec(text.slice(-LONGEST_HELD_WORD))![0];
    let ready = text.length - Math.max(word.length, this.#startOfSecretAtEnd(text));
    // Holding back one secret's start must not cut through a whole one that overlaps it.
    for (let size; (size = this.#startOfSecretAtEnd(text.slice(0, ready)));) ready -= size;
    return text.length - ready;
  }

  /** How many of the last characters could begin a secret; 0 if fewer than `least`. */
  #startOfSecretAtEnd(text: string, least = 1): number {
    let longest = 0;
    for (const secret of this.#secrets) {
      const opening = secret.slice(0, least);
      let at = text.indexOf(opening, text.length - secret.length);
      while (at >= 0 && !secret.startsWith(text.slice(at))) at = text.indexOf(opening, at + 1);
      if (at >= 0) longest = Math.max(longest, text.length - at);
    }
    return longest;
  }

  /** How many of the first characters could end a secret; 0 if fewer than `least`. */
  endOfSecretAtStart(text: string, least = 1): number {
    if (text.length < least) return 0;
    const opening = text.slice(0, least);
    let longest = 0;
    for (const secret of this.#secrets) {
      let at = secret.indexOf(opening);
      while (at >= 0 && !text.startsWith(secret.slice(at))) at = secret.indexOf(opening, at + 1);
      if (at >= 0) longest = Math.max(longest, secret.length - at);
    }
    return longest;
  }
}
