import type { AgentEvent } from "../../protocol/events.ts";
import type { Item, Question, State } from "../../protocol/shapes.ts";
import { eventsOf } from "../../protocol/view.ts";
import type { Delivery, StartReason } from "../../protocol/vocabulary.ts";
import { untilAborted } from "../../system/abort.ts";
import { EXIT, messageOf } from "../../system/errors.ts";
import { homeDir, isInside } from "../../system/paths.ts";
import { oneLine } from "../../system/text.ts";
import { AMA_VERSION } from "../../system/version.ts";
import { printable } from "../../tui/ansi.ts";
import { Editor } from "../../tui/components/editor.ts";
import { defaultKeybindings, loadKeybindingsFile } from "../../tui/keybindings.ts";
import type { Terminal } from "../../tui/terminal.ts";
import { TUI } from "../../tui/tui.ts";
import { wrapTextWithAnsi } from "../../tui/wrap.ts";
import { asPrompt, Driver } from "../driver.ts";
import type { Connected, Launch } from "../launch.ts";
import { ownCommands } from "../own-commands.ts";
import { WindowTitle } from "../window-title.ts";
import { Activity } from "./activity.ts";
import { ApprovalDialog } from "./approval-dialog.ts";
import { Completer } from "./completion.ts";
import { Frame } from "./frame.ts";
import type { Look } from "./look.ts";
import { panelCommand } from "./panel-command.ts";
import { Panels } from "./panels.ts";
import type { ScreenParts } from "./parts.ts";
import { QuestionDialog } from "./question-dialog.ts";
import { keyHelp, Shortcuts } from "./shortcuts.ts";
import { StatusLine } from "./status-line.ts";
import { tasksCommand } from "./tasks-panel.ts";
import { TerminalReports } from "./terminal-reports.ts";
import { Themes } from "./themes.ts";
import { Transcript } from "./transcript.ts";

const OWN_QUESTION = "own question";
/** A shorter run ends before anyone has looked away. */
const NOTIFY_AFTER_MS = 10_000;
const PLACEHOLDERS = { idle: "Ask anything · / commands · @ files · ! shell", busy: "Type to steer" };

/** The terminal interface: it joins the parts of the screen to a conversation's events, and the keyboard to its commands. */
export class App implements ScreenParts {
  readonly tui: TUI;
  readonly look: Look;
  readonly driver: Driver;
  readonly editor: Editor;
  readonly transcript: Transcript;
  readonly panels: Panels;
  readonly frame: Frame;
  readonly shortcuts: Shortcuts = new Shortcuts(this);
  readonly exit: (exitCode: number) => void;
  readonly #reports: TerminalReports;
  readonly #themes: Themes;
  readonly #activity: Activity;
  readonly #status: StatusLine;
  readonly #title: WindowTitle;
  readonly #keyProblems: string[];

  constructor(connected: Connected, terminal: Terminal, exit: (exitCode: number) => void) {
    const { client, desk } = connected;
    const tui = new TUI(terminal);
    const keys = desk.keybindingsFile ? loadKeybindingsFile(desk.keybindingsFile) : undefined;
    this.tui = tui;
    this.exit = exit;
    this.#keyProblems = keys?.problems ?? [];
    this.#reports = new TerminalReports(terminal, desk.env);
    this.#themes = new Themes(desk, this.#reports, {
      ask: (question, signal) => this.#askLocally(question, signal),
      onChange: () => this.#status.invalidate(),
    });
    const look = { theme: this.#themes.theme, keybindings: keys?.keybindings ?? defaultKeybindings };
    this.look = look;
    this.transcript = new Transcript(tui, look, desk, () => this.driver.cwd);
    this.#activity = new Activity(tui, look, () => this.driver.waitsForCommand);
    this.#title = new WindowTitle(terminal);
    this.#status = new StatusLine(look, () => client.view);

    const commands = ownCommands({
      driver: () => this.driver,
      keys: () => keyHelp(look),
      writeSequence: (sequence) => terminal.write(sequence),
      quit: () => exit(EXIT.ok),
    });
    this.driver = new Driver(connected, {
      onSession: (reason, state, items) => this.#showSession(reason, state, items),
      commands: [this.#themes.command, tasksCommand(this), panelCommand(this), ...commands],
      onEvent: (event) => this.#handleEvent(event),
      onCommand: (typed) => {
        if (typed?.startsWith("/")) this.transcript.echo(typed);
        this.#update();
      },
      ...(terminal.lend && { lendTerminal: (...args) => this.shortcuts.runOnTerminal(...args) }),
      onResult: (result) => {
        this.transcript.showResult(result);
        if (result.draft) this.restore([result.draft]);
      },
    });
    const completer = new Completer(this.driver, () => {
      this.editor.refreshCompletions();
      tui.requestRender();
    });
    const complete = (before: string) => completer.complete(before);
    this.editor = new Editor({ ...look, placeholder: PLACEHOLDERS.idle, history: desk.history.load, complete });
    this.editor.onSubmit = (text, shown) => this.send(text, "steer", shown);
    this.panels = new Panels(this.editor, look, () => this.#update());

    const { transcript, panels, editor } = this;
    this.frame = new Frame({
      terminal,
      look,
      transcript,
      activity: this.#activity,
      panels,
      editor,
      status: this.#status,
    });
    tui.addChild(this.frame);
    tui.addInputListener((data) => this.#handleInput(data));
    tui.onClose = () => exit(EXIT.sighup);
  }

  /** The editor works from the first frame, which is drawn before the session is opened. */
  async start(launch: Pick<Launch, "session" | "prompt" | "attached">): Promise<void> {
    const { theme } = this.look;
    const { cwd, env } = this.driver.desk;
    const home = homeDir(env);
    const folder = printable(home && home !== "/" && isInside(home, cwd) ? `~${cwd.slice(home.length)}` : cwd);
    const heading = `${theme.bold(theme.accent("ama"))} ${theme.muted(`${AMA_VERSION} · ${folder}`)}`;
    this.tui.print(wrapTextWithAnsi(heading, this.tui.terminal.columns));
    for (const problem of this.#keyProblems) this.transcript.notice("warn", problem);
    this.tui.start();
    this.#themes.detect();
    // A resumed conversation is printed at once, and for good, so its colours must be known.
    const colours = Object.keys(launch.session).length ? this.#reports.settled : undefined;
    const opened = this.driver.open(launch, colours);
    this.send(Driver.firstInput(launch), "steer");
    await opened;
  }

  async stop(exitCode?: number): Promise<void> {
    // An answer that came after the end would be typed into the shell.
    await this.#reports.settled;
    await this.driver.dispose(exitCode).finally(() => {
      this.#activity.setBusy(false, false);
      this.panels.dispose();
      const unsent = this.editor.getText();
      if (unsent.trim()) this.driver.desk.history.save(unsent);
      if (this.driver.resumeHint) this.transcript.print([this.look.theme.muted(this.driver.resumeHint)]);
      this.#title.restore();
      this.tui.stop({ clear: true });
    });
  }

  send(input: string, delivery: Delivery, shown = input): void {
    const text = (input[0] === shown[0] ? input : asPrompt(input)).trimEnd();
    if (!text) return;
    this.editor.addToHistory(text);
    this.driver.desk.history.save(text);
    const sent = this.driver.submit(text, delivery).catch((error: unknown) => {
      this.transcript.notice("error", messageOf(error));
      if (!/^\/\S*$/.test(text)) this.restore([text]);
    });
    if (this.driver.commandRunning && !text.startsWith("/")) this.#activity.showUntil(text, sent);
  }

  /** Puts texts into the editor, before what is there. */
  restore(texts: readonly string[]): void {
    if (texts.length) this.editor.setText([...texts, this.editor.getText()].filter(Boolean).join("\n\n"));
    this.tui.requestRender();
  }

  async unqueue(): Promise<void> {
    this.restore(await this.driver.unqueue());
  }

  #handleInput(data: string): true {
    if (this.#reports.take(data) || this.shortcuts.handleAnywhere(data) || this.panels.handleInput(data)) return true;
    if (!this.shortcuts.handle(data)) this.editor.handleInput(data);
    this.panels.afterEdit();
    return true;
  }

  #handleEvent(event: AgentEvent): void {
    this.transcript.handle(event);
    this.#activity.handle(event);
    if (event.type !== "message_update") this.#status.invalidate();
    if (event.type === "permission_request") this.#askApproval(event);
    else if (event.type === "question_request") {
      const { requestId } = event;
      this.#askQuestion(requestId, event, (answer) =>
        this.driver.client.tell("question_response", { requestId, answer }),
      );
    } else if (event.type === "tool_approval_resolved" || event.type === "question_resolved")
      this.panels.close(event.requestId);
    else if (event.type === "agent_end") {
      if (event.stopReason !== "completed") void this.unqueue();
      if (event.stopReason !== "aborted" && this.#activity.elapsedMs > NOTIFY_AFTER_MS)
        this.#notify("ama has finished");
    }
    if (event.type === "message_update") this.tui.requestRender();
    else this.#update();
  }

  #update(): void {
    const { driver, panels } = this;
    const waitingForUser = panels.awaitsAnswer || (panels.isOpen && !driver.running);
    this.#activity.setBusy(driver.busy && driver.state !== undefined, waitingForUser);
    if (driver.state && !this.shortcuts.lent)
      this.#title.show(driver.state, panels.awaitsAnswer ? "waiting" : driver.running ? "working" : "idle");
    this.editor.placeholder = PLACEHOLDERS[driver.running ? "busy" : "idle"];
  }

  #showSession(reason: StartReason, { name, title }: State, items: Item[]): void {
    if (reason === "resume") this.transcript.forgetUnfinished();
    if (reason !== "startup")
      this.transcript.divide(
        { new: "New session", resume: `Resumed: ${oneLine(name ?? title, 40)}`, fork: "Forked" }[reason],
      );
    if (reason === "resume") for (const event of eventsOf(items)) this.transcript.handle(event);
  }

  #askApproval(request: AgentEvent<"permission_request">): void {
    const { requestId } = request;
    const dialog = new ApprovalDialog(request, this.driver.cwd, this.look, (answer) => {
      if (!answer?.rules) this.panels.close(requestId);
      if (!answer) this.driver.stopRun();
      this.driver.approve(requestId, answer ?? { decision: "deny" }).catch((error: unknown) => {
        dialog.problem = messageOf(error);
        this.tui.requestRender();
      });
    });
    this.panels.open(requestId, dialog, true);
    this.#notify("ama needs your answer");
  }

  #askLocally(question: Question, signal: AbortSignal): Promise<string | undefined> {
    const answered = new Promise<string | undefined>((resolve) => this.#askQuestion(OWN_QUESTION, question, resolve));
    return untilAborted(answered, signal).finally(() => this.panels.close(OWN_QUESTION));
  }

  #askQuestion(id: string, question: Question, onAnswer: (answer: string | undefined) => void): void {
    const isPicker = this.driver.commandRunning && !this.transcript.isAsking;
    // A long text, such as a plan, is read best in the scrollback.
    const isLong = !isPicker && question.body !== undefined && question.body.length > 200;
    if (isLong) this.transcript.showResult({ text: question.body, format: "markdown" });
    const dialog = new QuestionDialog(isLong ? { ...question, body: "" } : question, isPicker, this.look, (answer) => {
      this.panels.close(id);
      onAnswer(answer);
    });
    // A slow command may ask when the user has begun to type again.
    this.panels.open(id, dialog, !isPicker || this.editor.buffer.text !== "");
    if (!isPicker) this.#notify("ama needs your answer");
  }

  #notify(message: Parameters<TerminalReports["notify"]>[0]): void {
    if (this.driver.desk.notifies) this.#reports.notify(message);
  }
}
