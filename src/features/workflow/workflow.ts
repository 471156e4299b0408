import { defineTool } from "../../agent/define-tool.ts";
import type { Plugin } from "../../agent/plugin.ts";
import { workflowInput } from "./input.ts";

const DESCRIPTION = `Run a JavaScript workflow that fans work out to many subagents in parallel, such as one for each file. It costs many tokens, so use it for large jobs only. The script has no tools, files or imports, only:
- await agent(prompt, {schema?, agent?, model?, worktree?, label?}) gives {result, diagnostics}. result is its answer, or a value that fits the JSON schema. It sees only the prompt.
- await parallel([() => agent(...), ...]) gives a list, with null for a branch that failed.
- phase(title), log(text), args, budget.remaining(), and export const meta = {name, maxConcurrency}.
What it returns is the result. Finished calls are saved: after a failure, mend the script and pass resume.`;

/** The `workflow` tool. */
export const workflows: Plugin = {
  name: "workflows",
  attach(api) {
    const { session } = api;
    api.addTool(
      defineTool({
        name: "workflow",
        description: DESCRIPTION,
        // Its agents' calls are judged one by one, but what it may spend is worth a question.
        permission: "execute",
        deferred: true,
        schema: workflowInput,
        effects: ({ path }) =>
          session.depth
            ? { blocked: "a subagent cannot start a workflow" }
            : { reason: "starts a workflow, which may run many agents", reads: path ? [path] : undefined },
        execute: async (input, ctx) => (await import("./workflow-call.ts")).runWorkflowCall(session, input, ctx),
      }),
    );
  },
};
