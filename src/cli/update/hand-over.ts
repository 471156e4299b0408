import { ServerControl } from "../../server/control.ts";
import { userDirs } from "../../settings/dirs.ts";
import { messageOf } from "../../system/errors.ts";
import type { Env } from "../../system/paths.ts";
import { runProgram } from "./replacement.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const HANDING_OVER =
  "Handing the server over. Running calls have 30 seconds to finish. Background commands and subagents end, and their jobs are told.";

/** The passing of this machine's running server to another program. */
export class HandOver {
  /** The running server's. */
  readonly version: string;
  readonly #control: ServerControl;
  readonly #env: Env;

  private constructor(control: ServerControl, env: Env, version: string) {
    this.#control = control;
    this.#env = env;
    this.version = version;
  }

  static ofRunningServer(env: Env): HandOver | undefined {
    const { config, data } = userDirs(env);
    const control = config && data ? new ServerControl(env) : undefined;
    const address = control?.isRunning ? control.places.readAddress() : undefined;
    return control && address?.host === control.places.host
      ? new HandOver(control, env, address.amaVersion)
      : undefined;
  }

  /** Throws, while the server is still untouched, if stopping it would lose something. Gives what to tell the user. */
  async check(program: string, { mayStopTasks }: { mayStopTasks: boolean }): Promise<string> {
    this.#control.refuseInsideJob();
    // A running server outlives a mistake in its settings, and a new one would not start.
    await runProgram([program, "config", "list"], this.#env).catch((error: unknown) => {
      throw new Error(`A new server would not start with your settings. ${messageOf(error)}`);
    });
    const answer = await this.#control.ask();
    if (!answer) throw new Error("The server does not answer, so it cannot be handed over. Run: ama serve restart");
    const tasks = (answer.moduleTasks ?? []).map(({ label, cwd }) => `\n  ${label} (${cwd})`).join("");
    if (tasks && !mayStopTasks)
      throw new Error(
        `These tasks of modules would end with the server:${tasks}\nUpdate when they are done, or add --stop-tasks.`,
      );
    return tasks ? `${HANDING_OVER}\nThese tasks of modules are stopped:${tasks}` : HANDING_OVER;
  }

  /** If `program`'s server does not come up, `goBack` is called and `program` tried again. Gives why it did not. */
  async carryOut(program: string, goBack: () => void): Promise<string | undefined> {
    const listen = this.#control.places.readAddress()?.listen;
    const restart = async (): Promise<void> => {
      await this.#control.stop();
      await runProgram([program, "serve", "start", ...(listen ? [`--listen=${listen}`] : [])], this.#env);
      if (!(await this.#control.ask())) throw new Error("It does not answer.");
    };
    // Between the two servers, a closed terminal would leave the jobs with none.
    const carryOn = (): void => {};
    for (const signal of SIGNALS) process.on(signal, carryOn);
    try {
      await restart();
      return undefined;
    } catch (error) {
      goBack();
      const outcome = await restart().then(
        () => "The server is running again, and its jobs go on.",
        (again: unknown) =>
          `No server is running: ${messageOf(again)}\nIts jobs are kept, and go on after: ama serve start`,
      );
      return `${messageOf(error)}\n${outcome}`;
    } finally {
      for (const signal of SIGNALS) process.off(signal, carryOn);
    }
  }
}
