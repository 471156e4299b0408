import * as z from "zod/mini";
import type { CommandType } from "./commands.ts";
import { contentBlock, textBlock } from "./content-block.ts";
import { job, schedule } from "./jobs.ts";
import {
  card,
  commandInfo,
  commandResult,
  flag,
  item,
  maybe,
  number,
  openRequest,
  permissionMode,
  result,
  state,
  task,
  text,
  translations,
  usage,
} from "./shapes.ts";

const nothing = z.object({});
const delivered = z.object({ status: z.enum(["started", "queued"]) });
const takenBack = z.object({ unsent: z.array(text) });
const pathNotes = z.array(z.object({ path: text, reason: text }));

const models = z.array(z.object({ model: text, contextWindow: maybe(number), description: text }));

const changedFile = z.object({
  path: text,
  status: z.enum(["added", "deleted", "changed"]),
  added: number,
  removed: number,
  /** The hunks of a unified diff. */
  diff: maybe(text),
  /** Why there are none: it is no text or too large, or the answer is full and it has to be asked for by its path. */
  omitted: maybe(z.enum(["content", "room"])),
  notes: z.array(text),
});

const assistantBlock = z.union([
  textBlock,
  z.object({ type: z.literal("thinking"), text }),
  z.object({ type: z.literal("toolCall"), id: text, name: text, input: z.unknown() }),
]);

/** Without what only a provider needs, such as signatures. */
export const publicMessage = z.union([
  z.object({ role: z.literal("user"), content: z.array(contentBlock), origin: maybe(text) }),
  z.object({ role: z.literal("assistant"), content: z.array(assistantBlock) }),
  z.object({
    role: z.literal("tool"),
    toolCallId: text,
    toolName: text,
    content: z.array(contentBlock),
    isError: flag,
    details: maybe(z.unknown()),
  }),
]);

const pressed = z.object({
  outcome: z.enum(["done", "failed", "confirm"]),
  text: maybe(text),
  facts: maybe(z.array(text)),
});
const called = z.extend(pressed, { structured: maybe(z.unknown()), translations: maybe(translations) });

/** The `data` of each command's response. */
export const RESPONSES = {
  open: state,
  subscribe: nothing,
  cancel: nothing,

  prompt: z.object({
    status: z.enum(["started", "queued", "settled", "handled"]),
    result: maybe(result),
    ...z.omit(commandResult, { prompt: true }).shape,
  }),
  steer: delivered,
  follow_up: delivered,
  abort: takenBack,
  interrupt: nothing,
  clear_queue: takenBack,
  settle: nothing,
  run_command: commandResult,
  run_shell: z.object({ output: text, failed: flag }),

  get_requests: z.object({ requests: z.array(openRequest) }),
  permission_response: nothing,
  question_response: nothing,
  set_attendance: nothing,

  set_callbacks: nothing,
  callback_progress: nothing,
  callback_response: nothing,
  end_callbacks: nothing,
  watch_subagents: nothing,

  get_tools: z.object({
    tools: z.array(
      z.object({
        name: text,
        description: text,
        parameters: z.record(text, z.unknown()),
        permission: text,
        deferred: flag,
      }),
    ),
  }),
  get_state: state,
  get_messages: z.object({ messages: z.array(publicMessage) }),
  get_transcript: z.object({ items: z.array(item) }),
  get_commands: z.object({ commands: z.array(commandInfo) }),
  get_models: z.object({ models }),
  get_files: z.object({ paths: z.array(text) }),
  get_image: z.object({ image: maybe(z.object({ mimeType: text, data: text })) }),
  set_model: state,
  set_thinking: state,
  set_mode: state,

  get_sessions: z.object({
    sessions: z.array(
      z.object({ id: text, file: text, cwd: text, title: text, name: maybe(text), createdAt: text, updatedAt: text }),
    ),
  }),
  new_session: state,
  resume: state,
  fork: z.extend(state, { parentSession: text, prompt: maybe(text) }),
  compact: z.union([
    z.object({ compacted: z.literal(true), tokensBefore: number, tokensAfter: number, summary: text }),
    z.object({ compacted: z.literal(false), reason: text }),
  ]),
  get_turns: z.object({ turns: z.array(z.object({ turn: number, prompt: text, time: text })) }),
  drop_turn: state,
  rewind: z.object({
    applied: flag,
    turn: maybe(number),
    prompt: maybe(text),
    conversation: flag,
    files: z.array(z.object({ path: text, action: z.enum(["restore", "recreate", "delete", "chmod"]), folder: flag })),
    conflicts: pathNotes,
    unrecoverable: pathNotes,
    leftOut: pathNotes,
    failed: pathNotes,
    complete: flag,
    commits: z.array(z.object({ id: text, subject: text })),
    gaps: z.array(text),
  }),
  get_diff: z.object({ diff: text, gaps: z.array(text) }),
  get_changes: z.object({ files: z.array(changedFile), more: number, gaps: z.array(text) }),
  get_tree: z.object({
    turns: z.array(z.object({ number, parent: maybe(number), prompt: text, time: text, active: flag })),
  }),
  go_to_turn: state,

  get_tasks: z.object({ tasks: z.array(task) }),
  get_task_output: z.object({ task, output: text }),
  stop_task: z.object({ task }),
  get_cards: z.object({ cards: z.array(card) }),
  press_button: pressed,
  call_tool: called,

  get_panels: z.object({
    panels: z.array(z.object({ cwd: text, modules: z.array(text), running: z.array(task) })),
    stamp: text,
  }),
  get_panel: z.object({
    cards: z.array(card),
    /** The modules that are installed, and not on it. */
    hidden: z.array(text),
    /** Below the page's address, a client is `FILES/CARD/BUILD.js`, and its styles `.css`. */
    files: text,
    stamp: text,
  }),
  set_panel: nothing,
  call_panel_tool: called,
  stop_panel_task: z.object({ task }),
  report_card_error: nothing,

  get_jobs: z.object({ jobs: z.array(job), stamp: text }),
  get_job: z.object({ job: maybe(job) }),
  get_matches: z.object({ matches: z.array(z.object({ job, snippet: maybe(text) })) }),
  get_history: z.object({ items: z.array(item), before: maybe(number) }),
  get_folder: z.object({
    folders: z.array(text),
    workspace: maybe(z.object({ cwd: text, models, model: maybe(text), mode: permissionMode, isRepository: flag })),
  }),
  get_spending: z.object({
    days: z.array(text),
    rows: z.array(z.extend(usage, { day: text, model: text, cwd: text, requests: number, costUsd: maybe(number) })),
  }),
  start: z.extend(state, { warnings: z.array(text) }),
  unsubscribe: nothing,
  resume_job: state,
  stop_job: z.object({ job }),
  rename_job: nothing,
  remove_job: z.object({ kept: z.array(text) }),
  identify: nothing,
  get_server: z.object({
    pid: number,
    version: text,
    url: maybe(text),
    loaded: number,
    problems: z.array(text),
    moduleTasks: maybe(z.array(z.object({ label: text, cwd: text }))),
    demo: maybe(flag),
  }),
  open_page: z.object({ url: text, publicUrl: maybe(text), code: text }),
  get_schedules: z.object({ schedules: z.array(schedule) }),
  add_schedule: z.object({ scheduleId: text, nextRun: text, warnings: z.array(text) }),
  set_schedule: nothing,
  remove_schedule: nothing,
  reload_schedules: nothing,
  run_schedule: z.object({ sessionId: text }),
} satisfies Record<CommandType, z.ZodMiniType>;

export type Data<T extends CommandType> = z.output<(typeof RESPONSES)[T]>;
