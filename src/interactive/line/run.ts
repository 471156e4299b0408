import type { AgentEvent } from "../../protocol/events.ts";
import { exitCodeFor } from "../../protocol/exit-code.ts";
import type { Item, Question, State } from "../../protocol/shapes.ts";
import { eventsOf } from "../../protocol/view.ts";
import type { StartReason } from "../../protocol/vocabulary.ts";
import { formatCost } from "../../protocol/wording.ts";
import { AmaError, EXIT, messageOf } from "../../system/errors.ts";
import type { OutputStream } from "../../system/stdio.ts";
import { AMA_VERSION } from "../../system/version.ts";
import { Driver } from "../driver.ts";
import type { Launch } from "../launch.ts";
import { ownCommands } from "../own-commands.ts";
import { Shutdown } from "../shutdown.ts";
import type { UsersAnswer } from "../wording.ts";
import { pipedLines, TerminalLines } from "./input.ts";
import { LineOutput } from "./output.ts";
import { approvalQuestion, choiceQuestion, type LineQuestion } from "./questions.ts";

const MAX_ITEMS_REPLAYED = 10;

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
}

/** The same job as the terminal interface, with no cursor movement: for dumb terminals, screen readers and pipes. */
class LineMode {
  readonly #launch: Launch;
  readonly #options: LineOptions;
  readonly #shutdown: Shutdown;
  readonly #output: LineOutput;
  readonly #input: TerminalLines | undefined;
  readonly #questions = new Map<string, LineQuestion>();
  readonly #opened = Promise.withResolvers<Driver>();
  readonly #exitCodes = new Set<number>();
  #driver: Driver | undefined;
  #prompted = false;
  #hasEnded = false;
  /** Set while queued messages are on their way back, which are named before anything else is. */
  #unqueuing: Promise<void> | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(launch: Launch, options: LineOptions) {
    this.#launch = launch;
    this.#options = options;
    this.#output = new LineOutput(options.stdout, () => this.#driver?.cwd ?? "", options.piped);
    this.#shutdown = new Shutdown({ hasTerminal: !options.piped, onInterrupt: () => this.#interrupt() });
    options.stdout.onClosed = () => this.#shutdown.exit(EXIT.ok);
    if (options.piped) return;
    this.#input = new TerminalLines({
      onEntry: (text) => this.#takeEntry(text),
      onInterrupt: () => this.#interrupt() || this.#shutdown.exit(EXIT.sigint),
      onEnd: () => void this.#finish().catch((error: unknown) => this.#shutdown.fail(error)),
    });
  }

  async run(): Promise<number> {
    this.#start().catch((error: unknown) => this.#shutdown.fail(error));
    let exitCode: number | undefined;
    try {
      exitCode = await this.#shutdown.reached;
      return exitCode;
    } finally {
      this.#input?.hide(false);
      await this.#driver?.dispose(exitCode);
      this.#output.endLine();
      if (this.#input && this.#driver?.resumeHint) this.#output.line(this.#driver.resumeHint);
    }
  }

  async #start(): Promise<void> {
    const { piped } = this.#options;
    if (piped && this.#launch.session.pick)
      throw new AmaError(EXIT.usage, "With piped input, --resume needs a session id.");
    const ask = (question: Question): Promise<string | undefined> =>
      new Promise((resolve) => this.#ask("own", choiceQuestion(question, resolve)));
    const driver: Driver = new Driver(await this.#launch.connect(piped ? undefined : ask), {
      onSession: (reason, state, items) => this.#showSession(reason, state, items),
      commands: ownCommands({
        driver: () => driver,
        keys: () => KEYS,
        quit: () => this.#shutdown.exit(this.#exitCode),
      }),
      onEvent: (event) => this.#handleEvent(event, driver),
      onCommand() {},
      onResult: ({ text, draft }) => {
        if (text) this.#output.line(text);
        if (draft) this.#output.line(`Your prompt was:\n${draft}`);
      },
    });
    driver.client.onEnd = (why) => this.#shutdown.fail(new Error(why));
    this.#driver = driver;
    await driver.open(this.#launch);
    this.#opened.resolve(driver);
    await this.#submit(Driver.firstInput(this.#launch));
    if (!piped) return;
    await driver.client.request("settle");
    // Beside a prompt, the input was text, and has been read.
    for await (const line of this.#launch.prompt ? [] : pipedLines()) {
      await this.#submit(line);
      await driver.client.request("settle");
    }
    await driver.client.request("settle", { tasks: true }, this.#shutdown.signal);
    await this.#finish();
  }

  /** A person has seen what went wrong, and gone on. A program has only this to go by. */
  get #exitCode(): number {
    const worst = [EXIT.failed, EXIT.limit, EXIT.approvalNeeded].find((code) => this.#exitCodes.has(code));
    return (this.#options.piped && worst) || EXIT.ok;
  }

  /** The input has ended: what was asked for is finished, with nobody left to answer. */
  async #finish(): Promise<void> {
    this.#hasEnded = true;
    this.#leaveIfJobAsks();
    this.#driver?.client.tell("set_attendance", { attendance: "deny" });
    if (!this.#driver) this.#shutdown.exit(EXIT.ok);
    await this.#last;
    if (this.#driver?.state) await this.#driver.client.request("settle");
    await Bun.sleep(0);
    this.#shutdown.exit(this.#exitCode);
  }

  /** A job's request waits for someone who can answer it, which may be days. */
  #leaveIfJobAsks(): void {
    const { piped } = this.#options;
    if (!this.#driver?.desk.isAttached || !this.#questions.size || !(piped || this.#hasEnded)) return;
    this.#output.line("The job waits for an answer. Give it in a terminal, or with: ama jobs approve");
    this.#shutdown.exit(piped ? EXIT.approvalNeeded : EXIT.ok);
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
    if (!this.#input || !this.#driver?.state) return false;
    const busy = this.#driver.busy || this.#questions.size > 0;
    this.#driver.interrupt();
    for (const requestId of this.#questions.keys()) this.#driver.client.tell("question_response", { requestId });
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
    this.#leaveIfJobAsks();
  }

  #withdraw(id: string): void {
    if (!this.#questions.delete(id)) return;
    this.#input?.hide(false);
    const [earlierId, earlier] = [...this.#questions].at(-1) ?? [];
    if (earlierId && earlier) this.#ask(earlierId, earlier);
  }

  #showSession(reason: StartReason, { model, mode }: State, items: Item[]): void {
    if (!this.#input && !this.#driver?.desk.isAttached) return;
    const isResumed = reason === "resume";
    if (isResumed) for (const event of eventsOf(items.slice(-MAX_ITEMS_REPLAYED))) this.#output.handle(event, true);
    this.#output.line(
      `ama ${AMA_VERSION}, ${model}, ${mode} mode. ${isResumed ? "Resumed." : "/help lists the commands."}`,
    );
  }

  #handleEvent(event: AgentEvent, driver: Driver): void {
    const { client, state } = driver;
    const output = this.#output;
    output.handle(event);
    if (event.type === "permission_request") {
      const answer = (given: UsersAnswer): void =>
        void driver.approve(event.requestId, given).catch((error: unknown) => {
          if (!client.view.requests.some(({ requestId }) => requestId === event.requestId)) return;
          output.line(messageOf(error));
          this.#ask(event.requestId, approvalQuestion(event, answer, steer));
        });
      const steer = (line: string): void => {
        output.line("That is no answer, so it goes to the agent as a message.");
        void this.#submit(line);
      };
      this.#ask(event.requestId, approvalQuestion(event, answer, steer));
    } else if (event.type === "question_request") {
      this.#ask(
        event.requestId,
        choiceQuestion(event, (answer) => client.tell("question_response", { requestId: event.requestId, answer })),
      );
    } else if (event.type === "tool_approval_resolved" || event.type === "question_resolved") {
      this.#withdraw(event.requestId);
      setImmediate(() => driver.state && this.#prompt());
    } else if (event.type === "agent_start") this.#prompted = false;
    else if (event.type === "agent_end") {
      this.#exitCodes.add(exitCodeFor(event));
      if (event.stopReason === "completed") return;
      this.#unqueuing = driver.unqueue().then((unsent) => {
        this.#unqueuing = undefined;
        for (const text of unsent) output.line(`Not sent: ${text}`);
      });
    } else if (event.type === "agent_settled" && this.#input && state) {
      const { contextTokens, contextWindow, costUsd } = state;
      const cost = costUsd === undefined ? "" : `, ${formatCost(costUsd)} so far`;
      const close = (): void => {
        output.line(`(context ${Math.round((100 * contextTokens) / contextWindow)}% full${cost})`);
        setImmediate(() => this.#prompt());
      };
      if (this.#unqueuing) void this.#unqueuing.then(close);
      else close();
    }
  }
}

/** Gives the exit code. */
export const runLineMode = (launch: Launch, options: LineOptions): Promise<number> =>
  new LineMode(launch, options).run();
