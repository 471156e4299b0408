import { AmaError, EXIT, messageOf } from "../../system/errors.ts";
import { realPath } from "../../system/paths.ts";
import { BUILD } from "../../system/processes/executable.ts";
import { AMA_VERSION } from "../../system/version.ts";
import type { Command, Invocation } from "../command.ts";
import { HandOver } from "../update/hand-over.ts";
import { releasedVersion, verifiedProgram } from "../update/release.ts";
import { Replacement } from "../update/replacement.ts";

function unchanged(error: unknown): never {
  throw new AmaError(EXIT.failed, `${messageOf(error)}\nNothing was changed.`);
}

/** For a server that something other than this command has left behind. */
async function catchServerUp({ args, console, env }: Invocation, current: string): Promise<void> {
  const server = HandOver.ofRunningServer(env);
  if (!server || Bun.semver.order(AMA_VERSION, server.version) <= 0) return;
  console.note(await server.check(current, { mayStopTasks: args.has("stop-tasks") }).catch(unchanged));
  const failure = await server.carryOut(current, () => {});
  if (failure) throw new AmaError(EXIT.failed, `The new server did not come up. ${failure}`);
  console.print(`The server now runs ${AMA_VERSION}.`);
}

async function install(invocation: Invocation, current: string, version: string, program: Uint8Array): Promise<void> {
  const { args, console, env } = invocation;
  using replacement = new Replacement(current);
  await replacement.prepare(program, version, env).catch(unchanged);
  const running = HandOver.ofRunningServer(env);
  // An older server might not read what a newer one has written.
  const server = running && Bun.semver.order(version, running.version) >= 0 ? running : undefined;
  const notice = await server?.check(replacement.next, { mayStopTasks: args.has("stop-tasks") }).catch(unchanged);
  await Promise.try(() => replacement.apply()).catch(unchanged);
  if (notice) console.note(notice);
  const failure = await server?.carryOut(current, () => replacement.undo());
  if (failure)
    throw new AmaError(
      EXIT.failed,
      `The server of ama ${version} did not come up, so ${AMA_VERSION} is back. ${failure}`,
    );
  console.print(`Updated ama from ${AMA_VERSION} to ${version}.`);
  if (server) console.print("The server has been handed over, and its jobs go on.");
  else if (running) console.print(`The server stays at ${running.version}, which is newer, until: ama serve restart`);
}

export const command: Command = {
  about:
    "Replaces this executable with the release at AMA_RELEASE_URL, and hands a running server over. ama never checks for one by itself.",
  usage: ["update"],
  flags: [
    ["--check", "Only say whether there is a newer version"],
    ["--force", "Install the release although it is not newer"],
    ["--stop-tasks", "Hand the server over although that ends tasks of modules"],
  ],
  examples: ["ama update"],
  async run(invocation) {
    const { args, console, env } = invocation;
    args.refuseWordsAfter("update", 0);
    if (!BUILD) throw new AmaError(EXIT.usage, "This ama runs from its source. Update it with git, bun or npm.");
    const current = realPath(process.execPath);
    if (current.includes("/Cellar/ama/"))
      throw new AmaError(EXIT.usage, "Homebrew installed this ama. Run: brew upgrade ama");
    const base = env.AMA_RELEASE_URL || BUILD.releaseUrl;
    if (!base)
      throw new AmaError(
        EXIT.config,
        "This build knows of no releases. Set AMA_RELEASE_URL to a folder of release files.",
      );
    const version = await releasedVersion(env, base).catch(unchanged);
    const isNewer = Bun.semver.order(version, AMA_VERSION) > 0;
    if (!isNewer && (args.has("check") || !args.has("force"))) {
      console.print(`ama ${AMA_VERSION} is up to date; the release is ${version}.`);
      if (!args.has("check")) await catchServerUp(invocation, current);
    } else if (args.has("check")) console.print(`ama ${version} is out; this is ${AMA_VERSION}. Run: ama update`);
    else await install(invocation, current, version, await verifiedProgram(env, base, BUILD.target).catch(unchanged));
  },
};
