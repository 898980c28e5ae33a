import { testTogether } from "../support/batch.ts";

const FILES =
  "core classes files functions habits imports narrowings pytest registries sharing state";

for (const name of FILES.split(" ")) testTogether(name, "lean");
