/** One call of a program, and what a conforming one answers. */
export interface Vector {
  /** A sentence that starts with its group: `hashes`, `globs`, `modes` or `reports`. */
  readonly name: string;
  /** The files of a new project, by path. Text is written as it is, and an object as JSON. */
  readonly files: Readonly<Record<string, unknown>>;
  /** The arguments, in which `{root}` stands for the project's folder. */
  readonly args: readonly string[];
  readonly exit_code: number;
  /** Exactly this text on standard output, or a JSON object with at least these fields. */
  readonly stdout?: string | Readonly<Record<string, unknown>> | undefined;
}

/** What a program did with a vector. */
export interface Answer {
  readonly exitCode: number;
  readonly stdout: string;
}
