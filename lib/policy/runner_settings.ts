import * as v from "valibot";
import { StringsSchema } from "../document/fields.ts";

/** The policy's `runner` object, which every plan seals. */
export const RunnerSettingsSchema = v.strictObject({
  pytest_args: v.exactOptional(StringsSchema),
  pythonpath: v.exactOptional(StringsSchema),
  /** Variables whose values a trace is bound to. */
  trace_variables: v.exactOptional(StringsSchema),
});

/** How a policy wants pytest run. */
export type RunnerSettings = v.InferOutput<typeof RunnerSettingsSchema>;
