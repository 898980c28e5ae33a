// The npm build of @std ships no types, so without these its imports would silently be `any`.

declare module "@std/cli/parse-args" {
  export function parseArgs(
    args: readonly string[],
    options?: {
      "--"?: boolean;
      alias?: Record<string, string | readonly string[]>;
      boolean?: readonly string[];
      string?: readonly string[];
      collect?: readonly string[];
      stopEarly?: boolean;
      unknown?: (arg: string, key?: string, value?: unknown) => unknown;
    },
  ): { _: (string | number)[]; "--"?: string[]; [flag: string]: unknown };
}

declare module "@std/fmt/colors" {
  export function setColorEnabled(value: boolean): void;
  export function stripAnsiCode(text: string): string;
  export function bold(text: string): string;
  export function dim(text: string): string;
  export function red(text: string): string;
  export function green(text: string): string;
  export function yellow(text: string): string;
  export function cyan(text: string): string;
}

declare module "@std/html/entities" {
  export function escape(text: string): string;
}

declare module "@std/text/levenshtein-distance" {
  export function levenshteinDistance(a: string, b: string): number;
}

declare module "@std/toml" {
  export function parse(text: string): Record<string, unknown>;
}

declare module "@std/path/basename" {
  export function basename(path: string, suffix?: string): string;
}

declare module "@std/path/dirname" {
  export function dirname(path: string): string;
}

declare module "@std/path/from-file-url" {
  export function fromFileUrl(url: string | URL): string;
}

declare module "@std/path/is-absolute" {
  export function isAbsolute(path: string): boolean;
}

declare module "@std/path/join" {
  export function join(path: string, ...paths: string[]): string;
}

declare module "@std/path/relative" {
  export function relative(from: string, to: string): string;
}

declare module "@std/path/resolve" {
  export function resolve(...paths: string[]): string;
}

declare module "@std/path/posix/basename" {
  export { basename } from "@std/path/basename";
}

declare module "@std/path/posix/dirname" {
  export { dirname } from "@std/path/dirname";
}

declare module "@std/path/posix/is-absolute" {
  export { isAbsolute } from "@std/path/is-absolute";
}

declare module "@std/path/posix/join" {
  export { join } from "@std/path/join";
}

declare module "@std/path/posix/relative" {
  export { relative } from "@std/path/relative";
}

declare module "@std/path/posix/resolve" {
  export { resolve } from "@std/path/resolve";
}

declare module "@std/path/windows/basename" {
  export { basename } from "@std/path/basename";
}

declare module "@std/path/windows/dirname" {
  export { dirname } from "@std/path/dirname";
}

declare module "@std/path/windows/is-absolute" {
  export { isAbsolute } from "@std/path/is-absolute";
}

declare module "@std/path/windows/join" {
  export { join } from "@std/path/join";
}

declare module "@std/path/windows/relative" {
  export { relative } from "@std/path/relative";
}

declare module "@std/path/windows/resolve" {
  export { resolve } from "@std/path/resolve";
}

declare module "@std/semver" {
  export function tryParse(
    version: string,
  ): { major: number; minor: number; patch: number; prerelease?: (string | number)[] } | undefined;
}
