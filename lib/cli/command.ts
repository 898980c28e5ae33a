import type { ExitCode } from "../document/error.ts";

/** One flag. Parsing, help and completions all come from this description. */
export interface Flag {
  readonly help: string;
  /** The placeholder for its value, such as `FILE`. A flag without one is a switch. */
  readonly value?: string;
  readonly repeats?: true;
  readonly choices?: readonly string[];
  /** Makes the value a number of at least `min`. */
  readonly number?: { readonly min: number; readonly whole?: true };
}

/** Flags by name, without the dashes. */
export type Flags = Readonly<Record<string, Flag>>;

type FlagValue<F extends Flag> = F extends { repeats: true } ? readonly string[]
  : F extends { number: object } ? number | undefined
  : F extends { choices: readonly (infer Choice)[] } ? Choice | undefined
  : F extends { value: string } ? string | undefined
  : boolean;

/** The parsed values of some flags. */
export type FlagValues<F extends Flags> = { readonly [Name in keyof F]: FlagValue<F[Name]> };

/** One call of a command. */
export interface Invocation<F extends Flags> {
  /** The project's root as a real, absolute path. */
  readonly root: string;
  readonly flags: FlagValues<F>;
  readonly operands: readonly string[];
  /** What followed `--`, for a command that passes it to pytest. */
  readonly passthrough: readonly string[];
}

/** What a module in `commands/` exports by default. Every command also takes `--root`. */
export interface Command<F extends Flags = Flags> {
  readonly description: string;
  readonly flags: F;
  readonly operands?: {
    readonly name: string;
    readonly min: number;
    readonly max?: number;
    readonly choices?: readonly string[];
  };
  readonly passthrough?: true;
  readonly examples: readonly { readonly command: string; readonly does: string }[];
  run(invocation: Invocation<F>): Promise<ExitCode>;
}

/** Declares a command, so that `run` sees its flags with their types. */
export function defineCommand<const F extends Flags>(command: Command<F>): Command<F> {
  return command;
}
