/** How far a change was followed, from narrowest to widest, with what each step reaches. */
export const STEPS = {
  statement: "the tests that ran the statement or reached its place",
  function: "the tests that ran the function",
  data: "the tests that read, listed or looked for it",
  member: "the users of its class that look up that member",
  name: "the readers of the name",
  state: "the readers of the state that it writes",
  class: "the users of the class",
  library: "the users of the libraries whose state it changes",
  module: "the dependents of the module",
  collection: "the tests that are new in it",
} as const;

/** How far a change was followed. */
export type Step = keyof typeof STEPS;
