import { isRecord } from "../../system/records.ts";

const CLAUDE_ONLY_EVENTS = [
  "PermissionRequest",
  "PostToolUseFailure",
  "SubagentStart",
  "TeammateIdle",
  "TaskCompleted",
];

export const HOW_TO_CONVERT_INPUT =
  "ama sends toolName and toolInput (with path, oldText and newText) where Claude Code sends tool_name and tool_input, " +
  "names its tools in lower case, and sets $AMA_CWD in place of $CLAUDE_PROJECT_DIR.";

const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** What in a hooks file only Claude Code would take, each with its conversion. */
export function claudeFileProblems(file: unknown): string[] {
  if (!isRecord(file)) return [];
  const problems = "permissions" in file ? ['"permissions": move its rules to "permission" in config.json.'] : [];
  for (const [event, groups] of Object.entries(isRecord(file.hooks) ? file.hooks : {})) {
    if (CLAUDE_ONLY_EVENTS.includes(event)) problems.push(`hooks.${event}: ama has no such event. Remove it.`);
    for (const [i, group] of list(groups).entries()) {
      for (const [j, hook] of list(isRecord(group) && group.hooks).entries()) {
        if (!isRecord(hook)) continue;
        const place = `hooks.${event}[${i}].hooks[${j}]`;
        if ("timeout" in hook) {
          problems.push(
            `${place}: "timeout" is in seconds. Write "timeoutMs": ${Number(hook.timeout) * 1000 || 60_000}.`,
          );
        }
        if (["prompt", "agent", "http"].includes(String(hook.type)))
          problems.push(`${place}: only "command" is a type.`);
      }
    }
  }
  return problems;
}

/** Whether an entry that is valid here would probably look for Claude Code's input, find nothing, and let all through. */
export const seemsWrittenForClaude = (matcher: string | undefined, command: string): boolean =>
  /(?:^|\|)(?:Bash|Read|Write|Edit|MultiEdit|Grep|Glob|Task|WebFetch)(?:$|[|(])/.test(matcher ?? "") ||
  /\.tool_(?:input|name|response)|hook_event_name|CLAUDE_PROJECT_DIR/.test(command);

/** For output in Claude Code's shape: how to convert it, and a refusal in it, which is safe to honour. */
export function claudeOutput(output: Record<string, unknown>) {
  const keys = ["hookSpecificOutput", "permissionDecision", "stopReason", "systemMessage"].filter(
    (key) => key in output,
  );
  if (output.decision === "approve") keys.push('"approve"');
  if (!keys.length) return undefined;
  const { permissionDecision: decision, permissionDecisionReason: reason } = isRecord(output.hookSpecificOutput)
    ? output.hookSpecificOutput
    : output;
  return {
    problem:
      `answered in Claude Code's shape (${keys.join(", ")}). ama reads decision (allow, ask, deny or block), reason, ` +
      "updatedInput and additionalContext at the top level, so move them there",
    refusal: decision === "deny" || decision === "ask" ? { decision, reason } : {},
  };
}
