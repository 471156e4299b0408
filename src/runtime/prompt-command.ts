import type { CommandResult } from "../agent/plugin.ts";
import { textOf } from "../model/messages.ts";
import type { ContentBlock } from "../model/types.ts";
import { untilAborted } from "../system/abort.ts";
import { didYouMean } from "../system/suggest.ts";
import type { Runtime } from "./runtime.ts";

/**
 * Runs a program's prompt that starts with `/name` as that command. `content` is what the command wants sent to the
 * model, with the prompt's images. Undefined when there is no such command: `/usr/bin is full` is a prompt.
 */
export async function runCommandIn(
  runtime: Runtime,
  prompt: ContentBlock[],
  signal: AbortSignal,
): Promise<(CommandResult & { content?: ContentBlock[] }) | undefined> {
  const [, typed, args = ""] = /^\/(\S+)\s*(.*)$/s.exec(textOf(prompt)) ?? [];
  if (!typed) return undefined;
  const { commands, hooks } = runtime.session;
  const name = commands.has(typed) ? typed : typed.toLowerCase();
  if (!commands.has(name)) await untilAborted(hooks.decide("CommandMissing", { name }), signal);
  if (!commands.has(name)) {
    const hint = didYouMean(name, commands.keys());
    if (/^[\p{L}\p{N}_:-]+$/u.test(name))
      runtime.session.warn(`There is no command /${typed}, so the prompt is sent as it is.${hint}`);
    return undefined;
  }
  const result = await runtime.runCommand(name, args, signal);
  if (result.prompt === undefined) return result;
  const images = prompt.filter((block) => block.type === "image");
  return { ...result, content: [{ type: "text", text: result.prompt }, ...images] };
}
