/** The exit codes that scripts can rely on. */
export const EXIT = {
  done: 0,
  failed: 1,
  usage: 2,
  hold: 3,
  full: 4,
  mismatch: 5,
  timeout: 6,
} as const;

/** One of the documented exit codes. */
export type ExitCode = typeof EXIT[keyof typeof EXIT];

const EXIT_BY_ERROR = {
  usage: EXIT.usage,
  input: EXIT.usage,
  tool: EXIT.usage,
  precondition: EXIT.hold,
  seal: EXIT.mismatch,
  stale: EXIT.mismatch,
} as const;

/** The stable kinds of expected failure. `tool` means that git or pytest is unusable. */
export type ErrorCode = keyof typeof EXIT_BY_ERROR;

/** An expected failure: the message gives the cause and `hint` the remedy. */
export class ProberError extends Error {
  override readonly name = "ProberError";
  readonly code: ErrorCode;
  readonly hint: string;

  constructor(code: ErrorCode, message: string, hint: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.hint = hint;
  }

  /** The code that the command line exits with. */
  get exitCode(): ExitCode {
    return EXIT_BY_ERROR[this.code];
  }
}
