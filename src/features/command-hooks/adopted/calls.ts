// A call as Claude Code's hooks expect to see it.
import type { ToolUse } from "../../../agent/hook-events.ts";
import { patchHeader, patchLines } from "../../../protocol/patch-text.ts";
import { claudeInput, claudeName, ownInput } from "../../../settings/other-agents/claude/tools.ts";
import { isRecord } from "../../../system/records.ts";

export interface CallView {
  name: string;
  input: Record<string, unknown>;
}

/** Each file of a patch, as the edit or the write that it amounts to. */
function viewsOfPatch(patch: string, absolute: (path: string) => string): CallView[] {
  const files: { kind: string; path: string; lines: string[] }[] = [];
  for (const line of patchLines(patch)) {
    const header = patchHeader(line);
    const last = files.at(-1);
    // The lines after a move are those of the file that is moved.
    if (header) files.push({ ...header, lines: header.kind === "Move to" && last ? last.lines : [] });
    else last?.lines.push(line);
  }
  return files.map(({ kind, path, lines }) => {
    const marked = (marks: string): string =>
      lines.flatMap((line) => (marks.includes(line[0] ?? " ") ? line.slice(1) : [])).join("\n");
    const file_path = absolute(path);
    if (kind === "Update File")
      return {
        name: "Edit",
        input: { file_path, old_string: marked(" -"), new_string: marked(" +"), replace_all: false },
      };
    return { name: "Write", input: { file_path, content: marked("+") } };
  });
}

/** One for most calls, and several for a call that Claude Code would have made as several. */
export function viewsOf({ toolName, toolInput, effects }: ToolUse, absolute: (path: string) => string): CallView[] {
  const given = isRecord(toolInput) ? toolInput : {};
  if (toolName === "apply_patch") return viewsOfPatch(String(given.input), absolute);
  if (toolName !== "bash" && effects.command !== undefined)
    return [{ name: "Bash", input: { command: effects.command } }];
  const name = claudeName(toolName);
  if (name === toolName)
    return [
      { name, input: given },
      ...(effects.writes ?? []).map((path) => ({ name: "Write", input: { file_path: absolute(path), content: "" } })),
    ];
  const { edits, ...rest } = given;
  const inputs = toolName === "edit" && Array.isArray(edits) ? edits.map((edit) => ({ ...rest, ...edit })) : [given];
  return inputs.map((each) => {
    const input = claudeInput(toolName, each);
    if (typeof input.file_path === "string") input.file_path = absolute(input.file_path);
    return { name, input: toolName === "edit" ? { replace_all: false, ...input } : input };
  });
}

/** A hook's `updatedInput` in ama's terms. Undefined where the call is not the one that the hook saw. */
export function updatedInputFor({ toolName, toolInput }: ToolUse, view: CallView, updated: unknown): unknown {
  if (view.name !== claudeName(toolName) || (toolName === "edit" && isRecord(toolInput) && toolInput.edits))
    return undefined;
  if (view.name === toolName) return updated;
  const { description: _remark, ...input } = ownInput(toolName, updated);
  if (toolName === "task" && input.agent === "general-purpose") delete input.agent;
  return input;
}

export function responseOf({ name, input }: CallView, content: string): unknown {
  if (name === "Bash") return { stdout: content, stderr: "", interrupted: false, isImage: false };
  if (name === "Read") return { type: "text", file: { filePath: input.file_path, content } };
  if (name === "Write" || name === "Edit") return { filePath: input.file_path, success: true };
  return name.startsWith("mcp__") ? [{ type: "text", text: content }] : { content };
}
