import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import type { ServerControl } from "../../server/control.ts";
import { serviceFor } from "../../server/service.ts";
import { EXIT } from "../../system/errors.ts";
import { writeFileSafely } from "../../system/files.ts";
import { ProcessRunner } from "../../system/processes/process.ts";
import type { Invocation } from "../command.ts";

const TIMEOUT_MS = 60_000;

/** `ama serve install`. The exit code is 1 unless the system has taken it on. */
export async function installService(
  { env, console }: Invocation,
  control: ServerControl,
  listen: string | undefined,
): Promise<number> {
  control.refuseInsideJob();
  const { file, text, enable } = serviceFor(control.places, env, listen);
  const processes = new ProcessRunner();
  const run = async ([name = "", ...words]: string[]): Promise<{ said: string; failed: boolean }> => {
    const program = Bun.which(name, { PATH: env.PATH ?? "" });
    if (!program) return { said: `There is no ${name} here.`, failed: true };
    const { exitCode, stdout, stderr } = await processes.capture({
      argv: [program, ...words],
      cwd: "/",
      env,
      timeoutMs: TIMEOUT_MS,
    });
    return { said: (stderr || stdout).trim(), failed: exitCode !== 0 };
  };
  writeFileSafely(file, text, 0o600);
  console.print(`Wrote ${file}.`);
  try {
    for (const argv of enable) {
      // The service takes over from a server that was started by hand.
      const wasRunning = argv === enable.at(-1) && (await control.stop());
      const { said, failed } = await run(argv);
      if (!failed) continue;
      if (wasRunning) await control.ensure(listen);
      console.note(`It is not enabled, so nothing will start it after a reboot. "${argv.join(" ")}" failed: ${said}`);
      return EXIT.failed;
    }
    console.print(`The server now starts ${process.platform === "linux" ? "with this machine" : "when you log in"}.`);
    const user = String(userInfo().uid);
    if (
      process.platform === "linux" &&
      !/yes/.test((await run(["loginctl", "show-user", user, "--property=Linger"])).said)
    )
      console.note(
        `Until you run "loginctl enable-linger", it stops when you log out, and starts only when you log in.`,
      );
    return EXIT.ok;
  } finally {
    await processes.dispose();
  }
}

/** Says once that only the service comes back after a reboot. */
export function offerService({ env, console }: Invocation, { places }: ServerControl): void {
  try {
    const offered = join(dirname(places.lock), "service-offered");
    if (existsSync(offered) || existsSync(serviceFor(places, env, undefined).file)) return;
    writeFileSafely(offered, "");
    console.note('After a reboot, jobs and schedules go on by themselves only if you run "ama serve install" once.');
  } catch {
    // There is no service to offer here.
  }
}
