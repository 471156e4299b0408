import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scriptedModel, scriptedTransport } from "../../model/scripted.ts";
import { describeCall } from "../../protocol/call-text.ts";
import { textOf } from "../../protocol/content.ts";
import type { AgentEvent } from "../../protocol/events.ts";
import { Conversation } from "../../runtime/conversation.ts";
import { loadSettings } from "../../settings/settings.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { findGit, runGit } from "../../system/processes/git.ts";
import { isRecord } from "../../system/records.ts";
import { ScratchDir } from "../../system/scratch.ts";
import { usageError } from "../arguments.ts";
import type { Command } from "../command.ts";
import { DEMO_FILES, DEMO_PROMPT, DEMO_TURNS } from "../demo/project.ts";
import { watchSignals, withConversation } from "../signals.ts";
import { excerpt } from "../transcript-text.ts";

const INTRODUCTION = `This is a demo. The model's side is scripted: no model is called, and no key is needed.
The loop, the tools and the files are real, in a temporary repository that is removed afterwards.`;

const NEXT_STEPS = `To start for real, in your own project:
  export ANTHROPIC_API_KEY=...    or another provider's key; see: ama auth
  ama                             or, for one run: ama -p "Explain this project"
With a local server, add: --model ollama/MODEL`;

function narration(event: AgentEvent): string | undefined {
  if (event.type === "user_message") return `\nyou: ${event.text}`;
  if (event.type === "message_end") return `\nmodel (scripted): ${event.text}`;
  if (event.type === "tool_execution_start") return `> ${describeCall(event.toolName, event.input)}`;
  if (event.type !== "tool_execution_end") return undefined;
  const { content, details } = event.result;
  return excerpt(isRecord(details) && typeof details.diff === "string" ? details.diff : textOf(content), 12);
}

export const command: Command = {
  about:
    "Makes a small repository with a failing test, and plays scripted model turns through the real loop and tools.",
  usage: ["demo"],
  flags: [
    ["--web", "Show a few scripted jobs in the browser, until Ctrl+C"],
    ["--print", "With --web: only print the link"],
    ["--listen <[host:]port>", "With --web: serve it there, in place of a free port on 127.0.0.1"],
  ],
  examples: ["ama demo", "ama demo --web"],
  async run(invocation) {
    const { args, console, env } = invocation;
    args.refuseWordsAfter("demo", 0);
    if (args.has("web")) return void (await (await import("../demo/web.ts")).runWebDemo(invocation));
    if (args.has("print") || args.has("listen")) throw usageError("--print and --listen go with --web.");
    const project = new ScratchDir();
    const interruption = watchSignals();
    try {
      const cwd = project.path;
      for (const [name, content] of Object.entries(DEMO_FILES)) writeFileSync(join(cwd, name), content);
      const settings = await loadSettings(cwd, env, { permissionMode: "full-auto", saveSessions: false }, {});
      const turns = [...DEMO_TURNS];
      const transport = scriptedTransport(() => turns.shift() ?? []);
      const conversation = new Conversation({ frontEnd: "print", settings, model: scriptedModel("demo"), transport });
      let testsPass = false;
      conversation.subscribe((event) => {
        const text = narration(event);
        if (text) console.print(text);
        if (event.type === "tool_execution_end" && event.category === "command") testsPass = !event.isError;
      });
      console.print(INTRODUCTION);
      await withConversation(conversation, interruption, async () => {
        if (findGit(env))
          await runGit(conversation.services.processes, ["init", "--quiet", "--template="], {
            cwd,
            env: { PATH: env.PATH },
          });
        await (await conversation.open()).prompt(DEMO_PROMPT);
      });
      if (interruption.exitCode !== undefined) return interruption.exitCode;
      if (!testsPass) throw new AmaError(EXIT.failed, "The demo's tests still fail. The output above says why.");
      console.print(`\nThe tests pass.\n\n${NEXT_STEPS}`);
    } finally {
      project.dispose();
    }
  },
};
