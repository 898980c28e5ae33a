// Checks the notes in changes/, or moves them into the changelog for a release.
import { plural } from "../lib/document/text.ts";
import { say } from "../lib/io/terminal.ts";
import { VERSION } from "../lib/version.ts";
import { assemble, checkNoted, readNotes } from "./packaging/changelog.ts";
import { task } from "./packaging/task.ts";

await task("deno task changes [--since REF] [--assemble]", async ({ values, switches }) => {
  const count = plural((await readNotes()).length, "note");
  if (values.since !== undefined) await checkNoted(values.since);
  if (switches.assemble) await assemble(VERSION);
  say(switches.assemble ? `Moved ${count} into CHANGELOG.md` : `${count} for the next release`);
});
