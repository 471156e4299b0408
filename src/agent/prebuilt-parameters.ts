import type { JsonSchema } from "../model/types.ts";

/** The JSON Schema of each `fixedInput`, by name. scripts/build.ts fills it in. */
export const PREBUILT_PARAMETERS: Readonly<Record<string, JsonSchema>> = {};
