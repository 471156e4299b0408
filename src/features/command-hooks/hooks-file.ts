import * as z from "zod/mini";
import { AmaError, EXIT, messageOf } from "../../system/errors.ts";
import { checkSettings, readJsonFile } from "../../system/formats/settings-file.ts";
import { oneLine } from "../../system/text.ts";
import { claudeFileProblems, HOW_TO_CONVERT_INPUT, seemsWrittenForClaude } from "./claude-code.ts";
import { type Matcher, parseMatcher } from "./matcher.ts";

const COMMAND_EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "Stop",
  "SubagentStop",
  "PreCompact",
  "Notification",
  "SessionEnd",
] as const;
export type CommandEvent = (typeof COMMAND_EVENTS)[number];

const MAX_TIMEOUT_MS = 600_000;

export interface HookSource {
  source: "user" | "profile" | "project" | "sdk";
  file: string;
  /** The project's folder that it is of, where that is above the workspace. Its commands run there. */
  above?: string;
}

export interface CommandHook extends HookSource {
  event: CommandEvent;
  /** Only the two tool events have one. */
  matcher?: Matcher;
  matcherText?: string;
  command: string;
  timeoutMs?: number;
  failClosed?: boolean;
}

export interface LoadedHooks {
  hooks: CommandHook[];
  warnings: string[];
}

const entry = z.strictObject({
  type: z.literal("command"),
  command: z.string().check(z.trim(), z.minLength(1)),
  timeoutMs: z.optional(z.int().check(z.minimum(1), z.maximum(MAX_TIMEOUT_MS))),
  failClosed: z.optional(z.boolean()),
});
const groups = z.optional(z.array(z.strictObject({ matcher: z.optional(z.string()), hooks: z.array(entry) })));
const events = Object.fromEntries(COMMAND_EVENTS.map((event) => [event, groups])) as Record<
  CommandEvent,
  typeof groups
>;
export const hooksSchema = z.strictObject({
  $schema: z.optional(z.string()),
  version: z.optional(z.literal(1)),
  hooks: z.optional(z.strictObject(events)),
});

export type HookConfig = z.infer<typeof hooksSchema>;

/** The hooks in a file's content. A problem stops the start with exit 3. */
export function parseHooks(content: unknown, origin: HookSource): LoadedHooks {
  const { file } = origin;
  const foreign = claudeFileProblems(content);
  if (foreign.length) {
    const steps = [...foreign.slice(0, 10), `Check each script too: ${HOW_TO_CONVERT_INPUT}`];
    throw new AmaError(
      EXIT.config,
      `${file} is in Claude Code's shape. --use-setup claude reads such hooks in .claude/ as they are. To convert it:\n  ${steps.join("\n  ")}`,
    );
  }
  const config = checkSettings(file, content, hooksSchema);
  const loaded: LoadedHooks = { hooks: [], warnings: [] };
  for (const event of COMMAND_EVENTS) {
    for (const [i, { matcher: text, hooks }] of (config.hooks?.[event] ?? []).entries()) {
      const place = `${file}: hooks.${event}[${i}]`;
      let matching: Pick<CommandHook, "matcher" | "matcherText"> = {};
      try {
        const matcher = parseMatcher(text);
        if (event.endsWith("ToolUse")) matching = { matcher, matcherText: text };
      } catch (error) {
        throw new AmaError(
          EXIT.config,
          `${place}.matcher: ${JSON.stringify(text)} is not a matcher. ${messageOf(error)}`,
        );
      }
      if (hooks.some(({ command }) => seemsWrittenForClaude(text, command))) {
        loaded.warnings.push(`${place} seems to be written for Claude Code. ${HOW_TO_CONVERT_INPUT}`);
      }
      loaded.hooks.push(...hooks.map(({ type: _type, ...hook }) => ({ ...origin, event, ...matching, ...hook })));
    }
  }
  return loaded;
}

/** The hooks of each file, in order. */
export async function loadHooks(sources: readonly HookSource[]): Promise<LoadedHooks> {
  const parts: LoadedHooks[] = [];
  for (const origin of sources) {
    const content = await readJsonFile(origin.file);
    if (content === undefined) throw new AmaError(EXIT.config, `The hooks file ${origin.file} does not exist.`);
    parts.push(parseHooks(content, origin));
  }
  return { hooks: parts.flatMap(({ hooks }) => hooks), warnings: parts.flatMap(({ warnings }) => warnings) };
}

export const describeHook = ({ event, matcherText, command, source, file }: CommandHook): string =>
  `${event}${matcherText ? ` ${matcherText}` : ""}: ${oneLine(command, 120)}  (${source}, ${file})`;
