import type { PluginSession } from "../../agent/plugin.ts";
import { errorResult, type ToolContext, type ToolResult } from "../../agent/tool.ts";
import { type Effects, runningOf } from "../../permissions/needs.ts";
import { messageOf } from "../../system/errors.ts";
import type { Env } from "../../system/paths.ts";
import { loadLibc } from "../../system/processes/libc.ts";
import { findShell, shellCommand } from "../../system/processes/shell.ts";
import { oneLine } from "../../system/text.ts";
import { effectsOfCall, INTERRUPTS, isBareShell, type OpenTerminal, withNewlines } from "./effects.ts";
import { ModelTerminal } from "./terminal.ts";

const MAX_OPEN = 8;
const MAX_INPUT_CHARS = 64 * 1024;
const MAX_TIMEOUT_MS = 600_000;
const DEFAULT_TIMEOUT_MS = { quiet: 10_000, pattern: 30_000 };
/** Nothing tells that a program waits for a key, so it is taken to after this much silence. */
const QUIET_MS = { afterOutput: 300, withoutOutput: 1000, afterPattern: 50 };
const UPDATE_INTERVAL_MS = 250;

interface Call {
  name: string;
  command?: string;
  input?: string;
  waitFor?: string;
  timeoutMs?: number;
  close?: boolean;
}

interface Place {
  open: Map<string, OpenTerminal>;
  session: PluginSession;
  ctx: ToolContext;
}

/** A pager would let a command that only reads run any other. The user's editor may be one that opens a window. */
const TERMINAL_ENV: Env = {
  TERM: "xterm-256color",
  PAGER: "cat",
  GIT_PAGER: "cat",
  MANPAGER: "cat",
  HISTFILE: "/dev/null",
  COLUMNS: undefined,
  LINES: undefined,
};

function environmentFor(base: Env, cwd: string): Env {
  const editor = ["vi", "vim", "nano"].find((name) => Bun.which(name, { PATH: base.PATH ?? "" }));
  const editors = editor && { EDITOR: editor, VISUAL: editor, GIT_EDITOR: editor };
  return { ...base, ...TERMINAL_ENV, ...editors, PWD: cwd };
}

async function start(name: string, command: string, { open, session, ctx }: Place): Promise<ModelTerminal> {
  const live = [...open].flatMap(([each, { hasEnded }]) => (hasEnded ? [] : each));
  if (live.includes(name))
    throw new Error(`${name} is still open. Type into it with input, close it, or use another name.`);
  if (live.length >= MAX_OPEN) throw new Error(`${MAX_OPEN} terminals are open. Close one of: ${live.join(", ")}.`);
  for (const [each, { hasEnded }] of open) if (hasEnded && open.size > 2 * MAX_OPEN) open.delete(each);
  const terminal = new ModelTerminal(isBareShell(command), await loadLibc());
  const { cwd } = ctx;
  const { argv } = shellCommand(findShell(session.services.env), command, cwd, ctx.env);
  const env = environmentFor(ctx.env, cwd);
  terminal.task = session.startTask({
    kind: "terminal",
    label: oneLine(`${name}: ${command}`, 100),
    output: () => terminal.screen(),
    async run(signal) {
      const run = (argv: string[], env: Env) => terminal.run(session.services.processes, { argv, env, cwd }, signal);
      const { confinement } = session.permissions;
      try {
        const { result, report } = confinement
          ? await confinement.run({ argv, env, cwd }, run)
          : { result: await run(argv, env), report: undefined };
        const { exitCode, aborted } = result;
        const how = aborted ? "Closed." : exitCode === null ? `Killed by ${result.signal}.` : `Exit code ${exitCode}.`;
        terminal.ending = { text: [how, report ?? []].flat().join(" "), failed: !aborted && exitCode !== 0 };
      } catch (error) {
        terminal.ending = { text: messageOf(error), failed: true };
      }
      return {
        state: terminal.ending.failed ? "failed" : "ok",
        text: `${terminal.screen()}\n[${terminal.ending.text}]`,
      };
    },
  });
  open.set(name, terminal);
  return terminal;
}

function matcherFor(waitFor: string): (text: string) => boolean {
  try {
    const pattern = new RegExp(waitFor, "m");
    // "(Pdb)" and "$ " are meant as they stand, and a pattern that fits anything waits for nothing.
    return (text) => text.includes(waitFor) || (!pattern.test("") && pattern.test(text));
  } catch {
    return (text) => text.includes(waitFor);
  }
}

/** Waits for the pattern or else for silence, and gives what the model should know if neither came. */
async function settle(terminal: ModelTerminal, call: Call, typed: string | undefined, ctx: ToolContext) {
  const { waitFor } = call;
  const timeoutMs = Math.min(call.timeoutMs ?? DEFAULT_TIMEOUT_MS[waitFor ? "pattern" : "quiet"], MAX_TIMEOUT_MS);
  const matches = waitFor && matcherFor(waitFor);
  const echoes = typed?.split("\n").filter((line) => line.trim()) ?? [];
  const news = (): string => echoes.reduce((text, line) => text.replace(line, ""), terminal.recent);
  let [busyAt, shownAt] = [performance.now(), performance.now()];
  let foundAt: number | undefined;
  const isDone = (): boolean => {
    const now = performance.now();
    if (now - shownAt > UPDATE_INTERVAL_MS) {
      ctx.onUpdate(terminal.screen());
      shownAt = now;
    }
    if (!terminal.hasStarted) return false;
    if (matches) {
      const onScreen = typed === undefined || (terminal.isFullScreen && terminal.recent !== "");
      if (matches(news()) || (onScreen && matches(`${terminal.screen()} `))) foundAt ??= now;
      return (
        foundAt !== undefined &&
        (now - terminal.lastOutputAt > QUIET_MS.afterPattern || now - foundAt > QUIET_MS.afterOutput)
      );
    }
    if (terminal.isWorking) busyAt = now;
    const expectsOutput = typed !== undefined && !news().trim();
    return now - Math.max(busyAt, terminal.lastOutputAt) > QUIET_MS[expectsOutput ? "withoutOutput" : "afterOutput"];
  };
  if ((await terminal.until(isDone, timeoutMs, ctx.signal)) || foundAt !== undefined) return undefined;
  if (ctx.signal.aborted) return "Interrupted, and left open.";
  return waitFor
    ? `${JSON.stringify(waitFor)} did not appear in ${timeoutMs} ms.`
    : `Still busy after ${timeoutMs} ms.`;
}

/** These have the shell itself take keys, which would leave it only a part of the next line that was judged. */
export async function needsAtShell(command: string, { cwd, services }: PluginSession): Promise<Effects | undefined> {
  const { shellNeeds } = await import("../../permissions/shell/analyze.ts");
  const needs = shellNeeds(command, { cwd, env: services.env, roots: [cwd], tracksReads: false });
  const takesKeys = needs.some(
    (need) => need.kind === "command" && /^(?:read|mapfile|readarray|vared)$/.test(need.words[0] ?? ""),
  );
  return takesKeys
    ? { blocked: "read cannot be typed at a shell. Give the whole line as a terminal's command, or to bash" }
    : undefined;
}

/** A line at a time, so that no program that one starts gets a part of the next. */
async function typeLines(terminal: ModelTerminal, text: string, timeoutMs: number, signal: AbortSignal) {
  for (const [index, line] of text.split(/(?<=\n)/).entries()) {
    const typedAt = performance.now();
    const isReady = (): boolean =>
      performance.now() - Math.max(typedAt, terminal.lastOutputAt) > QUIET_MS.afterPattern &&
      !terminal.isWorking &&
      terminal.reader().isShell;
    if (index && (!(await terminal.until(isReady, timeoutMs, signal)) || terminal.hasEnded))
      return `The input was typed only up to line ${index}, whose command has not given the shell back.`;
    await terminal.type(line, terminal.reader(), signal);
  }
  return undefined;
}

async function noteConsent(terminal: ModelTerminal, command: string, { session, ctx }: Place): Promise<void> {
  terminal.wasConsented = !(await session.permissions.onlyReads(runningOf(command), { cwd: ctx.cwd }));
}

/** Gives what the model should know when not all was typed. */
async function type(terminal: ModelTerminal, call: Call, judged: string | undefined, place: Place) {
  const text = withNewlines(call.input ?? "");
  const reader = terminal.reader();
  const now = effectsOfCall({ ...call, command: undefined }, terminal, place.session);
  const wasJudged = call.command
    ? isBareShell(call.command) || (!reader.isShell && now.consent === "given")
    : now.command === judged && !now.blocked;
  if (!wasJudged) return "Nothing was typed, since it was not clear what would read it. Send the input again.";
  terminal.forgetRecent();
  if (reader.isShell) {
    const all = terminal.unentered + text;
    if (all.length > MAX_INPUT_CHARS) return "Nothing was typed: the line is longer than 64 KiB.";
    // A line that ends in a backslash goes on in the next.
    const rest = /(?:^|(?<!\\)\n)((?:[^\n]|(?<=\\)\n)*)$/.exec(all)?.[1] ?? "";
    terminal.unentered = INTERRUPTS.test(text) || text === "\x04" ? "" : rest;
    if (judged !== undefined) await noteConsent(terminal, judged, place);
    return typeLines(
      terminal,
      text,
      Math.min(call.timeoutMs ?? DEFAULT_TIMEOUT_MS.quiet, MAX_TIMEOUT_MS),
      place.ctx.signal,
    );
  }
  if (await terminal.type(text, reader, place.ctx.signal)) return undefined;
  return "The running program did not read all of the input, and the rest was dropped. Wait for its prompt, and end a line with \\n.";
}

async function interact(terminal: ModelTerminal, call: Call, judged: string | undefined, place: Place) {
  const { ctx } = place;
  const { command, input, waitFor, close } = call;
  if (command) await noteConsent(terminal, command, place);
  if (command && input) await settle(terminal, { name: call.name, timeoutMs: call.timeoutMs }, "", ctx);
  if (input && terminal.hasEnded) return "Nothing was typed.";
  const untyped = input && !ctx.signal.aborted ? await type(terminal, call, judged, place) : undefined;
  if (untyped) return untyped;
  if (close && !command && !input && !waitFor) return undefined;
  return settle(terminal, call, input ? withNewlines(input) : command ? "" : undefined, ctx);
}

export async function useTerminal(call: Call, judged: string | undefined, place: Place): Promise<ToolResult> {
  const { open, session, ctx } = place;
  const { name, command, input = "" } = call;
  if (command?.includes("\0")) return errorResult("The command holds a NUL character.");
  if (input.length > MAX_INPUT_CHARS)
    return errorResult("The input is longer than 64 KiB. Put it in a file with write.");
  const terminal = command ? await start(name, command, place) : open.get(name);
  if (!(terminal instanceof ModelTerminal) || !terminal.task) {
    const others = open.size ? ` There are: ${[...open.keys()].join(", ")}.` : "";
    return errorResult(`There is no terminal "${name}". Start it with command.${others}`);
  }
  const { task } = terminal;
  task.awaited++;
  try {
    const act = () => interact(terminal, call, judged, place);
    // The sandbox looks for tampering after each call, and not only when the program ends.
    const watched = await session.permissions.confinement?.run({ argv: [], env: {}, cwd: ctx.cwd }, act);
    const { result: problem, report } = watched ?? { result: await act(), report: undefined };
    if (call.close) task.stop(session.id);
    if (call.close || terminal.hasEnded) await task.done;
    if (call.close) open.delete(name);
    const { row, column } = terminal.cursor;
    const running = `Running.${terminal.isFullScreen ? ` The cursor is in row ${row + 1}, column ${column + 1}.` : ""}`;
    const notes = [problem, report, terminal.ending?.text ?? running].filter(Boolean).map((note) => `[${note}]`);
    return {
      content: [terminal.screen(true) || "(blank screen)", ...notes].join("\n"),
      isError: problem !== undefined || (terminal.ending?.failed ?? false),
      details: { terminal: name, running: !terminal.hasEnded },
    };
  } finally {
    task.awaited--;
  }
}
