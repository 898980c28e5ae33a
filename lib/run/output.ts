import type { Redactor } from "./secrets.ts";

// deno-lint-ignore no-control-regex
const COLOR = /\x1b\[[0-9;]*m/g;

/** Text as a report holds it: without colours, secrets or halves of surrogate pairs. */
export function reportable(text: string, redactor: Redactor): string {
  return redactor.redact(text.replace(COLOR, "")).toWellFormed();
}

/** What a session printed, redacted. */
export interface Output {
  readonly text: string;
  readonly total_bytes: number;
  readonly truncated: boolean;
}

/** Keeps the start and the end of a stream of any length, and passes them on without secrets. */
export class BoundedOutput {
  readonly #redactor: Redactor;
  readonly #onText: ((text: string) => void) | undefined;
  readonly #headLimit: number;
  readonly #tailLimit: number;
  readonly #decoder = new TextDecoder();
  /** Twice the limit, so that old bytes need to be moved out only now and then. */
  #tail: Uint8Array | undefined;
  #tailBytes = 0;
  #totalBytes = 0;
  #shown = "";
  /** Text that may turn out to be the start of a secret. */
  #held = "";

  constructor(maxBytes: number, redactor: Redactor, onText?: (text: string) => void) {
    this.#headLimit = Math.floor(maxBytes / 2);
    this.#tailLimit = maxBytes - this.#headLimit;
    this.#redactor = redactor;
    this.#onText = onText;
  }

  add(chunk: Uint8Array): void {
    const room = Math.max(0, this.#headLimit - this.#totalBytes);
    this.#totalBytes += chunk.length;
    if (room > 0) this.#addToHead(this.#decoder.decode(chunk.subarray(0, room), { stream: true }));
    if (room >= chunk.length) return;
    const kept = chunk.subarray(Math.max(room, chunk.length - this.#tailLimit));
    this.#tail ??= new Uint8Array(2 * this.#tailLimit);
    if (this.#tailBytes + kept.length > this.#tail.length) {
      this.#tail.copyWithin(0, this.#tailBytes - this.#tailLimit, this.#tailBytes);
      this.#tailBytes = this.#tailLimit;
    }
    this.#tail.set(kept, this.#tailBytes);
    this.#tailBytes += kept.length;
  }

  #addToHead(more: string): void {
    const text = this.#held + more;
    const ready = text.length - this.#redactor.undecidedLength(text);
    this.#held = text.slice(ready);
    this.#show(text.slice(0, ready));
  }

  #show(text: string): void {
    if (text === "") return;
    const redacted = this.#redactor.redact(text);
    this.#shown += redacted;
    this.#onText?.(redacted);
  }

  /** Passes on what was kept back, and gives the whole. */
  finish(): Output {
    const bytes = this.#tail?.subarray(0, this.#tailBytes) ?? new Uint8Array();
    const omitted = this.#totalBytes - this.#headLimit - this.#tailLimit;
    if (omitted <= 0) {
      this.#show(this.#held + this.#decoder.decode(bytes));
    } else {
      const tail = new TextDecoder().decode(bytes.subarray(bytes.length - this.#tailLimit))
        .replace(/^\ufffd+/, "");
      // Whole secrets go first, so that dropping the end of one cannot cut into another.
      // The word that the cut split goes too, as it may be the middle of one.
      const whole = this.#redactor.redact(tail);
      const safe = whole.slice(this.#redactor.endOfSecretAtStart(whole))
        .replace(/^[\w+/]{1,128}/, "");
      this.#show(`\n[${omitted} bytes of output omitted]\n${safe}`);
    }
    return {
      text: reportable(this.#shown, this.#redactor),
      total_bytes: this.#totalBytes,
      truncated: omitted > 0,
    };
  }
}
