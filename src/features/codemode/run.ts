import * as z from "zod/mini";
import { cutMiddle } from "../../agent/calls/tool-output.ts";
import type { PluginSession } from "../../agent/plugin.ts";
import type { ToolContext, ToolDefinition, ToolResult } from "../../agent/tool.ts";
import { textOf } from "../../protocol/content.ts";
import { describeScriptError, runScript } from "../../sandbox/script.ts";
import { refuseRounded } from "../../system/exact-numbers.ts";
import { didYouMean } from "../../system/suggest.ts";
import { count, head, redact } from "../../system/text.ts";
import { declare } from "./declarations.ts";
import prelude from "./globals.guest.js" with { type: "text" };
import { hintFor } from "./hints.ts";
import { Output } from "./output.ts";
import { parseScript } from "./source.ts";
import { Store } from "./store.ts";
import { wantsWholeFile, wholeFile } from "./whole-file.ts";

const MAX_CONCURRENT_CALLS = 8;
const CHARS_PER_TOKEN = 4;
const MAX_HOOK_NOTES = 20;
const MAX_HOOK_NOTE_CHARS = 2000;

const toolRequest = z.object({ name: z.string(), input: z.unknown() });
const storeRequest = z.object({ key: z.string(), json: z.optional(z.string()) });

export async function runCodemode(
  source: string,
  ctx: ToolContext,
  session: PluginSession,
  scriptTools: () => ToolDefinition[],
): Promise<ToolResult> {
  const startedAt = performance.now();
  const { processes, secrets } = session.services;
  const { code, maxOutputTokens, timeoutMs } = parseScript(source);
  const store = new Store(session.state);
  const output = new Output(ctx.onUpdate);
  const hookNotes = new Set<string>();
  const toolNames = (): string[] => scriptTools().map(({ name }) => name);
  let calls = 0;

  function find(name: string): ToolDefinition {
    const tool = scriptTools().find((each) => each.name === name);
    if (tool) return tool;
    if (session.tools.get(name)) throw new Error(`Tool ${name} cannot be called from a script.`);
    const hint = didYouMean(name, toolNames());
    throw new Error(`Tool ${name} not found${hint && `.${hint}`}`);
  }

  async function callTool(argument: unknown, signal: AbortSignal): Promise<unknown> {
    const { name, input } = toolRequest.parse(argument);
    const tool = find(name);
    refuseRounded(input);
    calls++;
    return wantsWholeFile(tool, input)
      ? wholeFile(input, (page) => execute(name, page, signal))
      : execute(name, input, signal);
  }

  async function execute(name: string, input: unknown, signal: AbortSignal): Promise<unknown> {
    const { content, isError, structured, hookContext } = await ctx.tools.executeTool(name, input, { signal });
    // What a hook adds is for the model, and would spoil the script's data.
    const text = textOf(hookContext && !isError ? content.slice(0, -1) : content);
    if (hookContext && hookNotes.size < MAX_HOOK_NOTES)
      hookNotes.add(`[A hook on ${name}: ${head(hookContext, MAX_HOOK_NOTE_CHARS)}]`);
    if (isError && (session.tools.get(name)?.category !== "command" || structured === undefined)) throw new Error(text);
    if (structured !== undefined) return JSON.parse(redact(JSON.stringify(structured), secrets));
    return text || (content[0]?.type === "image" ? "[An image, which a script cannot see.]" : "");
  }

  const outcome = await runScript(processes, {
    code,
    prelude,
    timeoutMs,
    signal: ctx.signal,
    maxConcurrentCalls: MAX_CONCURRENT_CALLS,
    functions: {
      tool: callTool,
      toolNames,
      describeTool: (name) => declare(find(String(name))),
      print: (line) => output.print(String(line)),
      load: (key) => store.get(String(key)),
      store(argument) {
        const { key, json } = storeRequest.parse(argument);
        store.set(key, json);
      },
    },
  });

  const error = "error" in outcome ? outcome.error : undefined;
  if (!error) store.commit();
  const heading = `Script ${error ? "failed" : "completed"} in ${Math.round(performance.now() - startedAt)} ms`;
  const footer = [
    ...hookNotes,
    outcome.cancelledCalls &&
      `[Cancelled ${count(outcome.cancelledCalls, "call")} that had not finished, and may have partly run.]`,
    error && `Script error: ${describeScriptError(error)}`,
    error && hintFor(error, code, toolNames()),
  ]
    .filter(Boolean)
    .join("\n");
  const room = Math.max(ctx.maxResultChars - heading.length - footer.length - 2, ctx.maxResultChars / 2);
  const printed = cutMiddle(output.finish(), Math.min(maxOutputTokens * CHARS_PER_TOKEN, room), ctx);
  return {
    content: [heading, printed, footer].filter(Boolean).join("\n"),
    isError: error !== undefined,
    details: { calls },
  };
}
