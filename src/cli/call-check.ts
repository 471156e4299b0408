// `ama permissions check`: what the verdict would be, by the real tools' own account of their calls.
import { unwrapped } from "../agent/calls/near-miss.ts";
import type { Session } from "../agent/session.ts";
import { scriptedModel } from "../model/scripted.ts";
import type { JudgedCall } from "../permissions/needs.ts";
import { MAX_LINE_CHARS } from "../protocol/vocabulary.ts";
import { Conversation } from "../runtime/conversation.ts";
import { FEATURES } from "../runtime/features.ts";
import { isHttpUrl } from "../settings/config-schema.ts";
import { permissionsFor, sandboxChoice } from "../settings/policy.ts";
import type { Settings } from "../settings/settings.ts";
import { EXIT, messageOf } from "../system/errors.ts";
import { LineSplitter } from "../system/line-splitter.ts";
import { isRecord } from "../system/records.ts";
import { structuredOutput } from "../tools/structured-output.ts";
import { usageError } from "./arguments.ts";
import type { Invocation } from "./command.ts";

/** The field that a rule's pattern stands for, and without which there is nothing to judge. */
const MAIN_FIELDS: Readonly<Record<string, string>> = {
  command: "command",
  read: "path",
  edit: "path",
  search: "path",
  fetch: "url",
};

function mainFieldOf(session: Session, name: string): { field?: string; isNeeded: boolean } {
  const { category, effects } = session.tools.get(name.toLowerCase()) ?? {};
  return { field: effects && category && MAIN_FIELDS[category], isNeeded: category !== "search" };
}

/** A tool that is not known here, such as a server's, counts as one that runs something. */
function callFrom(session: Session, value: unknown): JudgedCall {
  if (!isRecord(value) || typeof value.toolName !== "string") throw new Error('it must be {"toolName": …, "input": …}');
  const { name: toolName, input } = unwrapped(session, { id: "", name: value.toolName, input: value.input ?? {} });
  const { field, isNeeded } = mainFieldOf(session, toolName);
  const main = field && isRecord(input) ? input[field] : undefined;
  if (field === "url" && !isHttpUrl(String(main))) throw new Error(`${toolName} needs a web address as input.url`);
  if (field && isNeeded && typeof main !== "string") throw new Error(`${toolName} needs input.${field}`);
  const permission = session.tools.get(toolName)?.permission ?? "execute";
  return { toolName, input, permission, effects: session.tools.effectsOf(toolName, input) };
}

/** `bash(ls)` as the call that it would cover. */
function callFromArgument(session: Session, text: string): JudgedCall {
  const [, toolName, subject] = /^([\w-]+)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  const { field } = mainFieldOf(session, toolName ?? "");
  if (field === "url") {
    const url = subject?.includes("://") ? subject : `https://${subject ?? ""}`;
    if (!isHttpUrl(url)) throw usageError(`"${text}" names no host. Write it as '${toolName}(example.com)'.`);
    return callFrom(session, { toolName, input: { url } });
  }
  if (!toolName || (field && !subject))
    throw usageError(`"${text}" is not a call. Write it as a rule, such as 'bash(ls -l)' or 'write(src/a.ts)'.`);
  const call = callFrom(session, { toolName, input: field ? { [field]: subject } : {} });
  return field ? call : { ...call, effects: { ...call.effects, subject } };
}

async function checkLines(
  { console }: Invocation,
  answer: (value: unknown) => Promise<void>,
  onBatch: () => void,
): Promise<number> {
  let exitCode: number = EXIT.ok;
  let number = 0;
  const answerAll = async (lines: string[]): Promise<void> => {
    onBatch();
    for (const line of lines) {
      number++;
      try {
        if (line.trim()) await answer(JSON.parse(line));
      } catch (error) {
        // Still one answer a line, so that the later ones stay in step.
        const reason = `Line ${number} is not a call: ${messageOf(error)}`;
        console.json({ verdict: "deny", reason });
        console.note(reason);
        exitCode = EXIT.usage;
      }
    }
    await console.stdout.flush();
  };
  const splitter = new LineSplitter();
  for await (const chunk of Bun.stdin.stream()) {
    await answerAll(splitter.push(chunk));
    if (splitter.rest.length > MAX_LINE_CHARS) throw usageError("A line of the input is longer than 32 MiB.");
  }
  await answerAll([splitter.rest]);
  return exitCode;
}

export async function checkCalls(invocation: Invocation, settings: Settings, given: string[]): Promise<number> {
  const permissions = permissionsFor(settings, "SESSION");
  const sandbox = sandboxChoice(settings);
  permissions.confinement = sandbox && {
    liftsQuestions: sandbox.byUser,
    writable: sandbox.writable,
    run: () => Promise.reject(new Error("Nothing is run here.")),
  };
  const conversation = new Conversation({
    frontEnd: "print",
    attendance: "ask",
    settings: {
      ...settings,
      config: { ...settings.config, tools: undefined },
      unusedSetups: [],
      overrides: { saveSessions: false, codemode: "on" },
    },
    features: FEATURES.filter(({ reachesOut }) => !reachesOut),
    plugins: [structuredOutput({ type: "object" })],
    model: scriptedModel("none"),
  });
  const memo = new Map<string, unknown>();
  const answer = async (call: JudgedCall): Promise<void> => {
    const { verdict, reason, rule } = await permissions.judge(call, { cwd: settings.cwd, memo });
    invocation.console.json({ verdict, reason, rule: rule?.text, source: rule?.source });
  };
  try {
    const session = await conversation.open();
    for (const call of given.map((text) => callFromArgument(session, text))) await answer(call);
    return given.length
      ? EXIT.ok
      : await checkLines(
          invocation,
          (value) => answer(callFrom(session, value)),
          () => memo.clear(),
        );
  } finally {
    await conversation.dispose();
  }
}
