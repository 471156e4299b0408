import * as z from "zod/mini";
import { once } from "../system/once.ts";
import { contentBlock } from "./content-block.ts";
import { normalizeMode, PERMISSION_MODES, type PermissionMode } from "./modes.ts";
import { APPROVAL_DECISIONS, ATTENDANCES, DELIVERIES, THINKING_LEVELS } from "./vocabulary.ts";

const MAX_IMAGES = 20;
const MAX_ATTACHMENTS = 1000;

export interface CommandSpec {
  about: string;
  /** Its fields, besides `id` and `type`. They are built when the command is used, so that start-up pays for no others. */
  input(): z.core.$ZodShape;
  /** It answers something that an earlier command may be waiting for, and so does not wait its turn. */
  immediate?: true;
  /** It is for `ama serve` itself, and not for one of its conversations. */
  server?: true;
}

const none = () => ({});
const text = once(() => z.optional(z.string()));
const flag = once(() => z.optional(z.boolean()));
const filled = once(() => z.string().check(z.minLength(1)));
const fields = once(() => z.record(z.string(), z.unknown()));
const aboveZero = once(() => z.number().check(z.positive()));
const fromOne = once(() => z.int().check(z.minimum(1)));

const cardCall = () => ({
  cardId: filled(),
  tool: filled(),
  input: z.optional(fields()),
  confirmed: z.optional(z.array(z.string())),
  readOnly: flag(),
});

function message() {
  const image = z.strictObject({ type: z.optional(z.literal("image")), mimeType: filled(), data: filled() });
  return {
    message: z.string(),
    images: z.optional(z.array(image).check(z.maxLength(MAX_IMAGES))),
    /** They follow the message, and nothing in them is a command. */
    attachments: z.optional(z.array(contentBlock).check(z.maxLength(MAX_ATTACHMENTS))),
  };
}

function modeInAnySpelling(): z.ZodMiniType<PermissionMode, PermissionMode> {
  const spelling = z.transform((value: unknown) => (typeof value === "string" ? normalizeMode(value) : value));
  return z.pipe(spelling, z.enum(PERMISSION_MODES)) as z.ZodMiniType<PermissionMode, PermissionMode>;
}

function jobSettings() {
  return {
    mode: z.optional(modeInAnySpelling()),
    model: z.optional(filled()),
    name: z.optional(filled()),
    worktree: flag(),
    limits: z.optional(
      z.partial(
        z.strictObject({
          maxTurns: fromOne(),
          maxCostUsd: aboveZero(),
          maxTotalTokens: fromOne(),
          maxTimeMs: aboveZero(),
        }),
      ),
    ),
    /** More of them, as on the command line. */
    flags: z.optional(z.array(z.string())),
  };
}

/** What any command may have besides its `id`: the conversation that it is for, and a key with which it runs only once. */
export const commandEnvelope = once(() => ({
  sessionId: z.optional(filled()),
  key: z.optional(filled().check(z.maxLength(200))),
}));

/** Every command, by its `type`. The checks, the types and the JSON Schema follow from this and from responses.ts. */
export const COMMANDS = {
  open: {
    about:
      "Opens the conversation's first session: a new one, or one that is named, the latest, or picked in a question.",
    input: () => ({
      resume: z.optional(filled()),
      latest: flag(),
      pick: flag(),
      /** With no model or key, questions lead through setting one up. */
      guided: flag(),
      /** Goes on exactly where a killed process left off: in its mode, under its limits, with its queue. */
      pickUp: flag(),
    }),
  },
  subscribe: {
    about:
      "Sends a snapshot of all that a client shows. From then on, events keep it current. With `after`, a server sends only what was missed, if it still can.",
    input: () => ({ after: z.optional(z.number()) }),
    immediate: true,
  },
  cancel: {
    about: "Cuts short a command of this client's that has not been answered yet.",
    input: () => ({ commandId: z.union([z.string(), z.number()]) }),
    immediate: true,
  },

  prompt: {
    about:
      "Starts a run, or runs the /command that the message begins with. During a run, it is refused without `queue`.",
    input: () => ({
      ...message(),
      wait: flag(),
      literal: flag(),
      queue: z.optional(z.enum(DELIVERIES)),
      /** A JSON Schema. The run ends with a value that fits it, in its result's `structured`. */
      schema: z.optional(fields()),
    }),
  },
  steer: {
    about: "Has the model read a message before its next turn. When the agent is idle, it starts a run.",
    input: message,
  },
  follow_up: {
    about: "Has the model read a message when it has finished. When the agent is idle, it starts a run.",
    input: message,
  },
  abort: { about: "Ends the run and any command in progress, and takes back the queued messages.", input: none },
  interrupt: {
    about: "Ends the run, and leaves the queue and other commands as they are.",
    input: none,
    immediate: true,
  },
  clear_queue: { about: "Takes back the queued messages.", input: none },
  settle: {
    about: "Answers when no run is in progress and, with `tasks`, when background tasks have had their time.",
    input: () => ({ tasks: flag() }),
  },
  run_command: {
    about: "Runs a /command. A prompt that it gives is for the client to send.",
    input: () => ({ name: filled(), args: text() }),
  },
  run_shell: {
    about:
      "Runs a command as the user. Unless it is private, the model is told of it and its output. With `ran`, the client has run it already.",
    input: () => ({
      command: filled(),
      private: flag(),
      ran: z.optional(z.strictObject({ output: z.string(), exitCode: z.nullable(z.int()) })),
    }),
  },

  get_requests: { about: "The approvals and questions that wait for an answer.", input: none, immediate: true },
  permission_response: {
    about: "Answers a permission_request.",
    input: () => ({
      requestId: filled(),
      decision: z.enum(APPROVAL_DECISIONS),
      note: text(),
      input: z.optional(fields()),
      rules: z.optional(z.array(filled()).check(z.minLength(1), z.maxLength(20))),
    }),
    immediate: true,
  },
  question_response: {
    about: "Answers a question_request. Without an answer, it dismisses it.",
    input: () => ({ requestId: filled(), answer: text() }),
    immediate: true,
  },
  set_attendance: {
    about: "Sets what becomes of requests: they are asked with a deadline, they wait, or they go unanswered.",
    input: () => ({ attendance: z.enum(ATTENDANCES) }),
    immediate: true,
  },

  set_callbacks: {
    about:
      "Gives the agent tools, hooks and a memory that this client carries out, in place of any that it gave before.",
    input: () => ({
      tools: z.optional(
        z.array(
          z.strictObject({
            name: filled(),
            description: text(),
            parameters: z.optional(fields()),
            permission: z.optional(z.enum(["read", "write", "execute"])),
            /** The mode's question is put for it, as for a built-in tool of its permission. */
            asks: flag(),
            strict: flag(),
            deferred: flag(),
            guidelines: z.optional(z.array(z.string())),
          }),
        ),
      ),
      hooks: z.optional(z.array(filled())),
      memory: z.optional(z.strictObject({ tool: flag() })),
      approvals: flag(),
      questions: flag(),
    }),
  },
  callback_progress: {
    about: "Shows the latest output of a tool that this client is carrying out.",
    input: () => ({ requestId: filled(), partial: z.string() }),
    immediate: true,
  },
  callback_response: {
    about: "Answers a callback_request with its result, or with why it failed.",
    input: () => ({ requestId: filled(), result: z.optional(z.unknown()), error: text() }),
    immediate: true,
  },
  end_callbacks: {
    about: "Says that this client answers no more: its tools fail, and a run that needs its hooks is ended.",
    input: none,
    immediate: true,
  },
  watch_subagents: {
    about: "Has every subagent's events sent as subagent_event or, with `enabled: false`, no longer.",
    input: () => ({ enabled: flag() }),
  },

  get_tools: { about: "The tools that the model may call.", input: none },
  get_state: { about: "The session, its settings and what it has used.", input: none },
  get_messages: {
    about: "The conversation as the model now has it, or its last messages.",
    input: () => ({ last: z.optional(fromOne()) }),
  },
  get_transcript: {
    about: "The whole active branch, with what compaction has dropped, as a snapshot's items.",
    input: none,
  },
  get_commands: { about: "The /commands that a prompt may begin with.", input: none },
  get_models: { about: "The models that there is a key for.", input: none },
  get_files: { about: "The workspace's files that are not ignored, for completing a path.", input: none },
  get_image: {
    about: "An image file as a prompt takes it, scaled down if need be. Nothing, where there is no such file.",
    input: () => ({ path: filled() }),
  },
  set_model: {
    about: "Switches to provider/id. With `duringRun`, a run goes on with it from its next request.",
    input: () => ({ model: filled(), duringRun: flag() }),
  },
  set_thinking: {
    about: "Sets how hard the model thinks. Without a level, the model's default holds.",
    input: () => ({ level: z.optional(z.enum(THINKING_LEVELS)), duringRun: flag() }),
  },
  set_mode: { about: "Sets the permission mode, also during a run.", input: () => ({ mode: modeInAnySpelling() }) },

  get_sessions: {
    about: "This folder's saved sessions or, with `all`, every folder's, the latest first.",
    input: () => ({ all: flag() }),
  },
  new_session: { about: "Goes on in an empty session.", input: none },
  resume: {
    about: "Goes on in a saved session, given by id, name or path. Without one, in this folder's latest.",
    input: () => ({ sessionId: z.optional(filled()) }),
  },
  fork: {
    about: "Goes on in a copy of the session: all of it, or what came before a turn.",
    input: () => ({ turn: z.optional(fromOne()), name: z.optional(filled()) }),
  },
  compact: { about: "Replaces the conversation so far with a summary.", input: () => ({ focus: text() }) },
  get_turns: { about: "The user's turns, with the numbers that fork and rewind take.", input: none },
  drop_turn: { about: "Goes back to before the last prompt. Files stay as they are.", input: none },
  rewind: {
    about: "Takes files, the conversation or both back to before a turn, by default the last.",
    input: () => ({
      turn: z.optional(fromOne()),
      restore: z.optional(z.enum(["both", "files", "conversation"])),
      overwrite: flag(),
      dryRun: flag(),
      undo: flag(),
    }),
  },
  get_diff: { about: "What this session has changed in files, as a unified diff.", input: none },
  get_changes: {
    about: "The files that the session, or one of its turns, has changed. With `path`, only that one.",
    input: () => ({ turn: z.optional(fromOne()), path: z.optional(filled()) }),
  },
  get_tree: { about: "The turns of every branch.", input: none },
  go_to_turn: {
    about: "Goes on from the end of a turn of get_tree. Files stay as they are.",
    input: () => ({ number: fromOne() }),
  },

  get_tasks: { about: "The background tasks, running and ended.", input: none },
  get_task_output: { about: "A task's output so far.", input: () => ({ taskId: filled() }) },
  stop_task: { about: "Stops a task. The model is told that the user did.", input: () => ({ taskId: filled() }) },
  get_cards: {
    about: "The cards of the modules that are shown here, drawn afresh. From then on, card_update keeps them current.",
    input: none,
  },
  press_button: {
    about: "Makes a button's call as the user. One that writes first answers with facts, to be sent back as confirmed.",
    input: () => ({ cardId: filled(), buttonId: filled(), confirmed: z.optional(z.array(z.string())) }),
  },

  call_tool: {
    about:
      "Calls one of a module's tools as `press_button` does, with no events. With `readOnly`, only a call that reads runs.",
    input: cardCall,
  },

  get_panels: {
    about: "The folders that have a panel, and their modules' running tasks. `changedFrom` is as for get_jobs.",
    input: () => ({ changedFrom: text() }),
    server: true,
  },
  get_panel: {
    about: "A folder's cards, with no job. `changedFrom` is as for get_jobs, but waits 30 s at most.",
    input: () => ({ cwd: filled(), changedFrom: text() }),
    server: true,
  },
  set_panel: {
    about: "Says which installed modules a folder's panel holds, and in what order.",
    input: () => ({ cwd: filled(), modules: z.array(filled()) }),
    server: true,
  },
  call_panel_tool: {
    about: "As call_tool, with no job. The folder's rules, hooks and default mode hold.",
    input: () => ({ cwd: filled(), ...cardCall() }),
    server: true,
  },
  stop_panel_task: {
    about: "Stops a module's task, with no job.",
    input: () => ({ cwd: filled(), taskId: filled() }),
    server: true,
  },
  report_card_error: {
    about: "Records that a module's client has failed in a browser, for `ama module status`.",
    input: () => ({ cardId: filled(), build: filled(), message: z.string() }),
    server: true,
  },

  get_jobs: {
    about:
      "The unfinished jobs and the latest 50 or, with `all`, every one. With `changedFrom`, it answers once their `stamp` is another.",
    input: () => ({ all: flag(), changedFrom: text() }),
    server: true,
  },
  get_job: { about: "One job, if there is such a one.", input: () => ({ sessionId: filled() }), server: true },
  get_matches: {
    about: "The latest jobs whose name, folder or messages have all the words of a query.",
    input: () => ({ query: filled().check(z.maxLength(500)) }),
    server: true,
  },
  get_history: {
    about: "The last part of a job's transcript or, with `before`, an earlier one. It works whoever has the job open.",
    input: () => ({ sessionId: filled(), before: z.optional(fromOne()), last: z.optional(fromOne()) }),
    server: true,
  },
  get_folder: {
    about: "The folders that a path may be the start of and, if it is one, what a job there could start with.",
    input: () => ({ path: z.string() }),
    server: true,
  },
  get_spending: {
    about: "What every session has spent, by day, model and folder.",
    input: () => ({ days: fromOne().check(z.maximum(366)) }),
    server: true,
  },
  start: {
    about: "Starts a job, and subscribes to nothing. With `resume`, a saved session goes on as one.",
    input: () => ({
      cwd: filled(),
      ...message(),
      message: text(),
      literal: flag(),
      schema: z.optional(fields()),
      ...jobSettings(),
      resume: z.optional(filled()),
      pickUp: flag(),
    }),
    server: true,
  },
  unsubscribe: { about: "Ends the events of a job.", input: () => ({ sessionId: filled() }), server: true },
  resume_job: {
    about: "Has an interrupted job go on, or one that failed or was stopped try again.",
    input: () => ({ sessionId: filled() }),
    server: true,
  },
  stop_job: {
    about: "Ends a job's run for good, and lets go of it.",
    input: () => ({ sessionId: filled() }),
    server: true,
  },
  rename_job: {
    about: "Names a job. A blank name removes it.",
    input: () => ({ sessionId: filled(), name: z.string() }),
    server: true,
  },
  remove_job: {
    about: "Deletes the log of a job that is not at work, and its worktree unless work would be lost.",
    input: () => ({ sessionId: filled() }),
    server: true,
  },
  identify: {
    about: "Gives the environment that this client's jobs are to have, in place of the server's.",
    input: () => ({ env: z.record(z.string(), z.string()), pid: z.optional(z.int()) }),
    server: true,
  },
  get_server: {
    about: "The server's version and address, what has gone wrong in it, and its modules' tasks.",
    input: none,
    server: true,
  },
  open_page: {
    about: "Serves the browser interface, also after a restart, and gives a code that signs one browser in.",
    input: () => ({ listen: z.optional(filled()) }),
    server: true,
  },
  get_schedules: { about: "The schedules, with their next and last runs.", input: none, server: true },
  add_schedule: {
    about: "Adds a schedule, whose runs get this client's environment or the server's.",
    input: () => ({
      cron: filled(),
      timeZone: z.optional(filled()),
      cwd: filled(),
      message: filled(),
      ...jobSettings(),
    }),
    server: true,
  },
  set_schedule: {
    about: "Pauses a schedule, or has it go on.",
    input: () => ({ scheduleId: filled(), paused: z.boolean() }),
    server: true,
  },
  remove_schedule: {
    about: "Removes a schedule. Its runs stay.",
    input: () => ({ scheduleId: filled() }),
    server: true,
  },
  reload_schedules: { about: "Has the server read the schedules again.", input: none, server: true },
  run_schedule: { about: "Starts a run of a schedule now.", input: () => ({ scheduleId: filled() }), server: true },
} satisfies Record<string, CommandSpec>;

export type CommandType = keyof typeof COMMANDS;

export type ServerCommand = {
  [T in CommandType]: (typeof COMMANDS)[T] extends { server: true } ? T : never;
}[CommandType];

export const isServerCommand = (type: CommandType): type is ServerCommand => "server" in COMMANDS[type];

type ShapeOf<T extends CommandType> = ReturnType<(typeof COMMANDS)[T]["input"]>;

/** A command's fields, besides `id` and `type`. */
export type Fields<T extends CommandType> = keyof ShapeOf<T> extends never
  ? Record<never, never>
  : z.input<z.ZodMiniObject<ShapeOf<T>, z.core.$strict>>;
