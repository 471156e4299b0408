import { readTextFile } from "../system/files.ts";
import { type Env, resolvePath } from "../system/paths.ts";

export type InstructionSource = { kind: "file"; path: string } | { kind: "text"; text: string; name?: string };

const MAX_INSTRUCTION_CHARS = 100_000;

function textFrom(source: InstructionSource, folder: string, env: Env): string {
  if (source?.kind === "text" && typeof source.text === "string")
    return source.name ? `## ${source.name}\n${source.text}` : source.text;
  if (source?.kind !== "file" || typeof source.path !== "string")
    throw new Error('Instructions are { kind: "text", text } or { kind: "file", path }.');
  const file = resolvePath(folder, source.path, env);
  const text = readTextFile(file);
  if (text === undefined) throw new Error(`${file} does not exist.`);
  return text;
}

/** The text for the `host` section of the system prompt. A relative path starts from `folder`. */
export function instructionText(source: InstructionSource, folder: string, env: Env): string {
  const text = textFrom(source, folder, env);
  if (text.length > MAX_INSTRUCTION_CHARS)
    throw new Error(`Instructions may have ${MAX_INSTRUCTION_CHARS} characters, and these have ${text.length}.`);
  return text;
}
