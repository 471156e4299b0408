import { needsOfFetch } from "../../features/web-fetch/tool.ts";
import type { JudgedCall } from "../../permissions/needs.ts";
import { FILE_TOOLS, idleRules, refuseMisspeltRules } from "../../permissions/rules.ts";
import { summarize } from "../../permissions/summary.ts";
import { isHttpUrl } from "../../runtime/config-schema.ts";
import { permissionsFor, sandboxChoice } from "../../runtime/policy.ts";
import { forgetSavedRule } from "../../runtime/saved-rules.ts";
import type { Settings } from "../../runtime/settings.ts";
import { recordTrust } from "../../runtime/trust.ts";
import { EXIT, messageOf } from "../../system/errors.ts";
import { isRecord } from "../../system/records.ts";
import { usageError } from "../arguments.ts";
import type { Command, Invocation } from "../command.ts";
import { PERMISSION_FLAGS, PROFILE_FLAG, settingsFor } from "../session-flags.ts";
import { stdinIsPiped } from "../stdin.ts";

const MAX_LINE_CHARS = 32 * 1024 * 1024;
/** No session is opened, so no tool is there to say its class. Any other tool counts as `execute`. */
const READING_TOOLS = [
  "tool_search",
  "todo",
  "skill",
  "task",
  "ask_user",
  "history_search",
  "long_tasks_list",
  "long_tasks_output",
  "codemode",
  "structuredoutput",
];

function callFrom(value: unknown): JudgedCall {
  if (!isRecord(value) || typeof value.toolName !== "string") throw new Error('it must be {"toolName": …, "input": …}');
  const { toolName, input = {} } = value;
  const name = toolName.toLowerCase();
  if (name === "tool_call" && isRecord(input)) return callFrom({ toolName: input.name, input: input.input });
  if (name === "web_fetch") {
    if (!isRecord(input) || !isHttpUrl(String(input.url)))
      throw new Error("web_fetch needs a web address as input.url");
    return { toolName, input, permission: "read", declared: needsOfFetch(String(input.url)) };
  }
  const needed = name === "bash" ? "command" : ["read", "write", "edit"].includes(name) ? "path" : undefined;
  if (needed && !(isRecord(input) && typeof input[needed] === "string"))
    throw new Error(`${name} needs input.${needed}`);
  return {
    toolName,
    input,
    permission: READING_TOOLS.includes(name) ? "read" : name === "memory" ? "write" : "execute",
  };
}

/** `bash(ls)` as the call that it would cover. */
function callFromArgument(text: string): JudgedCall {
  const [, toolName, subject] = /^([\w-]+)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  const name = toolName?.toLowerCase() ?? "";
  const isBuiltIn = name === "bash" || FILE_TOOLS.includes(name);
  if (!toolName || (isBuiltIn && !subject)) {
    throw usageError(`"${text}" is not a call. Write it as a rule, such as 'bash(ls -l)' or 'write(src/a.ts)'.`);
  }
  if (name === "web_fetch") {
    const url = subject?.includes("://") ? subject : `https://${subject ?? ""}`;
    if (!isHttpUrl(url)) throw usageError(`"${text}" names no host. Write it as 'web_fetch(example.com)'.`);
    return callFrom({ toolName, input: { url } });
  }
  const call = callFrom({ toolName, input: isBuiltIn ? { [name === "bash" ? "command" : "path"]: subject } : {} });
  return isBuiltIn ? call : { ...call, declared: { subject } };
}

/** The lines that have come so far, each time that more has come. */
async function* batchesOfLines(): AsyncGenerator<string[]> {
  let unfinished = "";
  for await (const text of Bun.stdin.stream().pipeThrough(new TextDecoderStream())) {
    const lines = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    if (unfinished.length > MAX_LINE_CHARS) throw usageError("A line of the input is longer than 32 MiB.");
    yield lines;
  }
  yield [unfinished];
}

async function check({ console }: Invocation, settings: Settings, given: string[]): Promise<number> {
  if (!given.length && !stdinIsPiped()) {
    throw usageError("Name a call, as in: ama permissions check 'bash(ls)'. Or pipe in JSON lines.");
  }
  const permissions = permissionsFor(settings, "SESSION");
  const sandbox = sandboxChoice(settings);
  permissions.confinement = sandbox && {
    liftsQuestions: sandbox.byUser,
    writable: sandbox.writable,
    run: () => Promise.reject(new Error("Nothing is run here.")),
  };
  const memo = new Map<string, unknown>();
  const answer = async (call: JudgedCall): Promise<void> => {
    const { verdict, reason, rule } = await permissions.judge(call, { cwd: settings.cwd, memo });
    console.json({ verdict, reason, rule: rule?.text, source: rule?.source });
  };
  for (const call of given.map(callFromArgument)) await answer(call);
  if (given.length) return EXIT.ok;

  let exitCode: number = EXIT.ok;
  let number = 0;
  for await (const lines of batchesOfLines()) {
    memo.clear();
    for (const line of lines) {
      number++;
      try {
        if (line.trim()) await answer(callFrom(JSON.parse(line)));
      } catch (error) {
        // Still one answer a line, so that the later ones stay in step.
        const reason = `Line ${number} is not a call: ${messageOf(error)}`;
        console.json({ verdict: "deny", reason });
        console.note(reason);
        exitCode = EXIT.usage;
      }
    }
    await console.stdout.flush();
  }
  return exitCode;
}

export const command: Command = {
  about: "Shows the rules in force, and says what would happen to a call. It runs neither the call nor hooks.",
  usage: [
    "permissions [list]",
    "permissions check [CALL...]    without a call, reads {toolName, input} lines from standard input",
    'permissions forget RULE        removes a rule that "always" saved for this folder',
    "permissions trust | untrust    records in trust.json whether this folder is trusted",
  ],
  flags: [...PERMISSION_FLAGS, PROFILE_FLAG],
  examples: [
    "ama permissions check 'bash(git diff | head)'",
    "ama permissions check --permission-mode auto-edit < calls.jsonl",
    "ama permissions forget 'bash(npm test*)'",
    "ama permissions trust",
    "ama permissions untrust",
  ],
  async run(invocation) {
    const { args, console } = invocation;
    const [action, ...rest] = args.action("permissions", ["list", "check", "forget", "trust", "untrust"], "list");
    const settings = await settingsFor(invocation);
    const { cwd, dirs } = settings;
    if (action === "check" || action === "list") {
      refuseMisspeltRules(settings.rules, []);
      for (const warning of idleRules(settings.rules, [])) console.note(warning);
    }
    if (action === "check") return check(invocation, settings, rest);
    if (rest.length !== (action === "forget" ? 1 : 0))
      throw usageError("That is not one of the forms. See: ama permissions --help");
    if (action === "list") return void console.print(summarize(permissionsFor(settings, "SESSION")).join("\n"));
    if (action === "forget") {
      await forgetSavedRule(dirs, cwd, rest[0] ?? "");
      return void console.print(`Removed ${rest[0]}.`);
    }
    await recordTrust(dirs, cwd, action === "trust");
    const state = action === "trust" ? "trusted, with the folders inside it but for other repositories" : "not trusted";
    console.print(`${cwd} is ${state}.`);
    for (const folder of action === "trust" ? (settings.trust.skippedAbove ?? []) : [])
      console.note(`The hooks of ${folder} are still skipped. To load them, run this there.`);
    return EXIT.ok;
  },
};
