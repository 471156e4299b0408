import * as z from "zod/mini";
import { described } from "../../agent/define-tool.ts";

export const workflowInput = () =>
  z.strictObject({
    script: z.optional(z.string()),
    path: z.optional(described(z.string(), "A file that holds the script")),
    args: z.optional(z.looseObject({})),
    resume: z.optional(described(z.string(), "An earlier run's id")),
    background: z.optional(z.boolean()),
  });

export type WorkflowInput = z.infer<ReturnType<typeof workflowInput>>;
