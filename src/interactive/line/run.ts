import type { AgentEvent } from "../../agent/events.ts";
import type { RunResult } from "../../agent/run.ts";
import { waitForTasks } from "../../agent/task-wait.ts";
import { modelName } from "../../model/messages.ts";
import { formatCost } from "../../model/usage.ts";
import { replayEvents } from "../../runtime/replay-events.ts";
import { Runtime } from "../../runtime/runtime.ts";
import { sessionStats } from "../../runtime/session-stats.ts";
import { AmaError, EXIT, messageOf } from "../../system/errors.ts";
import type { OutputStream } from "../../system/stdio.ts";
import { AMA_VERSION } from "../../system/version.ts";
import { Driver } from "../driver.ts";
import { Ending } from "../ending.ts";
import type { Launch } from "../launch.ts";
import { ownCommands } from "../own-commands.ts";
import { trustAsker } from "../trust-question.ts";
import { pipedLines, TerminalLines } from "./input.ts";
import { LineOutput } from "./output.ts";
import { approvalQuestion, choiceQuestion, type LineQuestion } from "./questions.ts";

const MAX_MESSAGES_REPLAYED = 10;

const KEYS: [string, string][] = [
  ["enter", "Send; during a run, steer it"],
  ["\\ then enter", "New line"],
  ["ctrl+c", "Interrupt; when idle, leave"],
  ["ctrl+d", "Leave once the run has finished"],
];

export interface LineOptions {
  stdout: OutputStream;
  /** Whether input comes from a pipe or a file, and so there is nobody to ask. */
  piped: boolean;
  exitCodeFor(result: Pick<RunResult, "stopReason" | "unanswered">): number;
}

/** The same job as the terminal interface, with no cursor movement: for dumb terminals, screen readers and pipes. */
class LineMode {
  readonly #launch: Launch;
  readonly #options: LineOptions;
  readonly #ending: Ending;
  readonly #output: LineOutput;
  readonly #input: TerminalLines | undefined;
  readonly #questions = new Map<string, LineQuestion>();
  readonly #opened = Promise.withResolvers<Driver>();
  readonly #exitCodes = new Set<number>();
  #driver: Driver | undefined;
  #prompted = false;
  #last: Promise<unknown> = Promise.resolve();

  constructor(launch: Launch, options: LineOptions) {
    this.#launch = launch;
    this.#options = options;
    this.#output = new LineOutput(options.stdout, () => this.#driver?.runtime.settings.cwd ?? "", options.piped);
    this.#ending = new Ending({ hasTerminal: !options.piped, onInterrupt: () => this.#interrupt() });
    options.stdout.onClosed = () => this.#ending.exit(EXIT.ok);
    if (options.piped) return;
    this.#input = new TerminalLines({
      onEntry: (text) => this.#takeEntry(text),
      onInterrupt: () => this.#interrupt() || this.#ending.exit(EXIT.sigint),
      onEnd: () => void this.#finish(),
    });
  }

  async run(): Promise<number> {
    this.#start().catch((error: unknown) => this.#ending.fail(error));
    try {
      return await this.#ending.reached;
    } finally {
      this.#input?.hide(false);
      await this.#driver?.dispose();
      this.#output.endLine();
      if (this.#input && this.#driver?.resumeHint) this.#output.line(this.#driver.resumeHint);
    }
  }

  async #start(): Promise<void> {
    const { piped, exitCodeFor } = this.#options;
    if (piped && !this.#launch.choice) throw new AmaError(EXIT.usage, "With piped input, --resume needs a session id.");
    const askTrust = trustAsker(
      (question) => new Promise((resolve) => this.#ask("trust", choiceQuestion(question, resolve))),
    );
    const settings = await this.#launch.loadSettings(piped ? {} : { askTrust });
    const driver: Driver = new Driver(new Runtime({ frontEnd: "line", settings, attended: !piped }), {
      commands: ownCommands({ driver: () => driver, keys: () => KEYS, quit: () => this.#ending.exit(this.#exitCode) }),
      onEvent: (event) => this.#handleEvent(event, driver),
      onCommand() {},
      onResult: ({ text, draft }) => {
        if (text) this.#output.line(text);
        if (draft) this.#output.line(`Your prompt was:\n${draft}`);
      },
    });
    driver.onRunEnd = (result) => this.#exitCodes.add(exitCodeFor(result));
    this.#driver = driver;
    await driver.open(this.#launch);
    this.#opened.resolve(driver);
    await this.#submit(Driver.firstInput(this.#launch));
    if (!piped) return;
    await driver.session?.idle();
    // Beside a prompt, the input was text, and has been read.
    for await (const line of this.#launch.prompt ? [] : pipedLines()) {
      await this.#submit(line);
      await driver.session?.idle();
    }
    await this.#waitForTasks(driver.runtime);
    await this.#finish();
  }

  /** The model may be woken by a task that ends, and start another. */
  async #waitForTasks({ session, services, settings }: Runtime): Promise<void> {
    const wait = { tasks: () => services.tasks.live(), idleWaitMs: settings.config.tasks?.idleWaitMs };
    for (let woken = true; woken && wait.tasks().length; await session.idle()) {
      await waitForTasks(session, { ...wait, signal: this.#ending.signal });
      woken = session.run !== undefined;
    }
  }

  /** A person has seen what went wrong, and gone on. A program has only this to go by. */
  get #exitCode(): number {
    const worst = [EXIT.failed, EXIT.limit, EXIT.approvalNeeded].find((code) => this.#exitCodes.has(code));
    return (this.#options.piped && worst) || EXIT.ok;
  }

  /** The input has ended: what was asked for is finished, with nobody left to answer. */
  async #finish(): Promise<void> {
    this.#driver?.runtime.services.attendant.leave();
    if (!this.#driver) this.#ending.exit(EXIT.ok);
    await this.#last;
    await this.#driver?.session?.idle();
    await Bun.sleep(0);
    this.#ending.exit(this.#exitCode);
  }

  #submit(text: string): Promise<unknown> {
    this.#last = this.#opened.promise
      .then((driver) => driver.submit(text))
      .catch((error: unknown) => {
        this.#exitCodes.add(EXIT.failed);
        this.#output.notice("error", messageOf(error));
      })
      .then(() => this.#prompt());
    return this.#last;
  }

  #takeEntry(text: string): void {
    const [id, question] = [...this.#questions].at(-1) ?? [];
    if (!question?.secret) this.#output.noteEcho();
    this.#prompted = false;
    if (!id || !question) return void this.#submit(text);
    const again = question.take(text);
    if (again) this.#output.write(again);
    else this.#withdraw(id);
  }

  #interrupt(): boolean {
    if (!this.#input || !this.#driver?.session) return false;
    const { attendant } = this.#driver.runtime.services;
    const busy = this.#driver.busy || this.#questions.size > 0;
    this.#driver.interrupt();
    for (const id of this.#questions.keys()) attendant.answerQuestion(id, undefined);
    if (busy) this.#output.write(" ");
    return busy;
  }

  #prompt(): void {
    if (!this.#input || this.#prompted || this.#questions.size || this.#driver?.busy) return;
    this.#prompted = true;
    this.#output.endLine();
    this.#output.write("> ");
  }

  #ask(id: string, question: LineQuestion): void {
    this.#questions.set(id, question);
    this.#prompted = false;
    this.#input?.hide(question.secret ?? false);
    this.#output.line(question.text);
    this.#output.write(question.prompt);
  }

  #withdraw(id: string): void {
    if (!this.#questions.delete(id)) return;
    this.#input?.hide(false);
    const [earlierId, earlier] = [...this.#questions].at(-1) ?? [];
    if (earlierId && earlier) this.#ask(earlierId, earlier);
  }

  #handleEvent(event: AgentEvent, driver: Driver): void {
    const { services } = driver.runtime;
    const output = this.#output;
    output.handle(event);
    if (event.type === "session_start" && this.#input) {
      const { session } = driver.runtime;
      const about = `${modelName(session.model)}, ${session.permissions.mode} mode`;
      if (event.reason === "resume")
        for (const each of replayEvents(session, MAX_MESSAGES_REPLAYED)) output.handle(each, true);
      output.line(
        `ama ${AMA_VERSION}, ${about}. ${event.reason === "resume" ? "Resumed." : "/help lists the commands."}`,
      );
    } else if (event.type === "permission_request") {
      const answer = services.attendant.answerApproval.bind(services.attendant, event.requestId);
      const steer = (line: string): void => {
        output.line("That is no answer, so it goes to the agent as a message.");
        void this.#submit(line);
      };
      this.#ask(event.requestId, approvalQuestion(event, answer, steer));
    } else if (event.type === "question_request") {
      this.#ask(
        event.requestId,
        choiceQuestion(event, (answer) => services.attendant.answerQuestion(event.requestId, answer)),
      );
    } else if (event.type === "tool_approval_resolved" || event.type === "question_resolved") {
      this.#withdraw(event.requestId);
      setImmediate(() => driver.session && this.#prompt());
    } else if (event.type === "agent_start") this.#prompted = false;
    else if (event.type === "agent_end" && event.stopReason !== "completed") {
      // A task that ends starts a run too, and nobody holds that one's result.
      this.#exitCodes.add(this.#options.exitCodeFor({ ...event, unanswered: false }));
      for (const text of driver.unqueue()) output.line(`Not sent: ${text}`);
    } else if (event.type === "agent_settled" && this.#input) {
      const { contextTokens, contextWindow, costUsd } = sessionStats(driver.runtime.session);
      const cost = costUsd === undefined ? "" : `, ${formatCost(costUsd)} so far`;
      output.line(`(context ${Math.round((100 * contextTokens) / contextWindow)}% full${cost})`);
      setImmediate(() => this.#prompt());
    }
  }
}

/** Gives the exit code. */
export const runLineMode = (launch: Launch, options: LineOptions): Promise<number> =>
  new LineMode(launch, options).run();
