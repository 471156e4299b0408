import { isRecord } from "../../../system/records.ts";
import { didYouMean, nearest } from "../../../system/suggest.ts";
import { oneLine } from "../../../system/text.ts";
import { type Adopted, type AdoptedHook, textsIn } from "../adopted.ts";
import { type RuleOrigin, translateRule } from "./rules.ts";

const EVENTS =
  `SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse PostToolUseFailure Stop SubagentStart
  SubagentStop PreCompact PostCompact Notification SessionEnd`.split(/\s+/);
const DEFAULT_TIMEOUT_S = 600;

export type HookOrigin = RuleOrigin & Pick<AdoptedHook, "ofProject" | "variables" | "agent">;

/** Undefined for one that is no regular expression. */
function matcherOf(text: string): AdoptedHook["matches"] | undefined {
  if (text === "" || text === "*") return () => true;
  if (/^[\w\s|,-]+$/.test(text)) return (name) => text.split(/[|,]/).some((each) => each.trim() === name);
  try {
    const pattern = new RegExp(text);
    return (name) => pattern.test(name);
  } catch {
    return undefined;
  }
}

function adoptHook(adopted: Adopted, event: string, matcherText: string, entry: unknown, origin: HookOrigin): void {
  const { file, ofProject, variables, agent } = origin;
  const { type = "command", command, args, timeout, if: condition, async: isAsync } = isRecord(entry) ? entry : {};
  const item = `${event} hook ${oneLine(typeof command === "string" ? `\`${command}\`` : `of type ${type}`, 80)}`;
  const matches = matcherOf(matcherText);
  const problem =
    (type !== "command" && "ama runs only commands as hooks") ||
    ((typeof command !== "string" || !command.trim()) && "it has no command") ||
    (!matches && "its matcher is no regular expression");
  if (problem && event !== "PreToolUse") {
    adopted.unkept(file, item, problem);
    return;
  }
  if (problem) adopted.unkept(file, item, `${problem}, so the calls that it would check ask`);
  else adopted.inForce(file, item);
  const rules = typeof condition === "string" ? translateRule(condition, "ask", origin).rules : [];
  adopted.hooks.push({
    ...{ event, matcherText, file, ofProject, variables, agent },
    matches: matches ?? ((name) => matcherText.includes(name) || !/[A-Z]/.test(matcherText)),
    condition: rules.length ? rules : undefined,
    command: problem ? undefined : String(command),
    args: Array.isArray(args) ? textsIn(args) : undefined,
    timeoutMs: Math.min(Number(timeout) > 0 ? Number(timeout) : DEFAULT_TIMEOUT_S, 24 * 3600) * 1000,
    isAsync: isAsync === true,
  });
}

/** The `hooks` of a settings file, a plugin or an agent. */
export function adoptHooks(adopted: Adopted, hooks: unknown, origin: HookOrigin): void {
  if (hooks === undefined || hooks === null) return;
  if (!isRecord(hooks)) {
    adopted.unkept(origin.file, "hooks", "it is not an object with a list for each event");
    return;
  }
  for (const [written, groups] of Object.entries(hooks)) {
    const event = origin.agent && written === "Stop" ? "SubagentStop" : written;
    if (!EVENTS.includes(event)) {
      const hint = didYouMean(event, EVENTS).replace(/\?$/, "");
      const note = nearest(event, ["PreToolUse"]) ? adopted.unkept : adopted.skipped;
      note.call(adopted, origin.file, `${event} hooks`, `ama has no such event${hint && `.${hint}`}`);
      continue;
    }
    for (const group of [groups].flat()) {
      // A hook is often written without the group around it.
      const { matcher = "", hooks: entries = group } = isRecord(group) ? group : {};
      for (const entry of [entries].flat()) adoptHook(adopted, event, textsIn(matcher).join("|").trim(), entry, origin);
    }
  }
}
