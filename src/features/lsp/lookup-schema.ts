import * as z from "zod/mini";
import { described } from "../../agent/define-tool.ts";

export const lookupSchema = () =>
  z.strictObject({
    action: z.enum(["definition", "references", "hover", "symbols", "errors"]),
    path: z.string().check(z.minLength(1)),
    symbol: z.optional(described(z.string(), "A name in that file. With symbols, it is searched for in the project")),
    line: z.optional(described(z.int().check(z.minimum(1)), "Where the name stands, if not its first use")),
  });

export type Lookup = z.infer<ReturnType<typeof lookupSchema>>;
