import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { ServerControl } from "../../server/control.ts";
import { JobList } from "../../session/jobs/job-list.ts";
import { untilAborted } from "../../system/abort.ts";
import { type Env, realPath } from "../../system/paths.ts";
import { findGit, runGit } from "../../system/processes/git.ts";
import { ProcessRunner } from "../../system/processes/process.ts";
import { ScratchDir } from "../../system/scratch.ts";
import type { Invocation } from "../command.ts";
import { offerLink } from "../jobs/page-link.ts";
import { runServer } from "../jobs/serving.ts";
import { watchSignals } from "../signals.ts";
import { DEMO_JOBS } from "./jobs.ts";
import { DEMO_CONFIG, demoTransport } from "./model.ts";
import { writePast } from "./past.ts";
import { DEMO_FILES } from "./project.ts";
import { STOREFRONT_FILES } from "./storefront.ts";

const INTRODUCTION = `This is a demo. The model's side is scripted: no model is called, and no key is needed. Earlier days' jobs are made up.
The server, the tools and the files are real, in a temporary folder that is removed when you press Ctrl+C.`;

function writeFiles(folder: string, files: Readonly<Record<string, string>>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

async function commitAll(cwd: string, env: Env): Promise<void> {
  const processes = new ProcessRunner();
  for (const args of [
    ["init", "--quiet", "--template="],
    ["add", "--all"],
    ["commit", "--quiet", "--message=Start"],
  ])
    await runGit(processes, args, { cwd, env });
  await processes.dispose();
}

async function startJobs(invocation: Invocation, home: string, env: Env): Promise<void> {
  const client = new ServerControl(env).connect({ retryMs: 0 });
  try {
    const page = await client.request("open_page", { listen: invocation.args.text("listen") });
    for (const { project, steps: _, worktree, ...fields } of DEMO_JOBS)
      await client.request("start", {
        ...fields,
        cwd: join(home, project),
        worktree: worktree && Boolean(findGit(env)),
      });
    const schedule = { cron: "0 3 * * 1-5", cwd: join(home, "storefront"), message: "Update the dependencies" };
    await client.request("add_schedule", schedule);
    offerLink(invocation, page);
  } finally {
    await client.close();
  }
}

/** `ama demo --web`: a server of its own, with a home folder of its own and none of the user's settings, keys or jobs. */
export async function runWebDemo(invocation: Invocation): Promise<void> {
  const scratch = new ScratchDir();
  const { signal } = watchSignals();
  try {
    const home = scratch.path;
    const env = { PATH: invocation.env.PATH, HOME: home };
    const folders = [join(home, "storefront"), join(home, "calendar")] as const;
    writeFiles(home, {
      ".config/ama/config.json": JSON.stringify(DEMO_CONFIG),
      ".gitconfig": "[user]\n\tname = ama demo\n\temail = demo@example.invalid\n",
    });
    writeFiles(folders[0], STOREFRONT_FILES);
    writeFiles(folders[1], DEMO_FILES);
    if (findGit(env)) for (const folder of folders) await commitAll(folder, env);
    writePast(new JobList(new ServerControl(env).places.dirs.data).store, [...folders]);
    invocation.console.note(INTRODUCTION);
    await runServer({ ...invocation, env }, undefined, {
      transport: demoTransport,
      checkFolder(cwd) {
        if (!`${realPath(cwd)}${sep}`.startsWith(home + sep)) throw new Error(`The demo works only in ${home}.`);
      },
      play: () => startJobs(invocation, home, env).then(() => untilAborted(new Promise(() => {}), signal)),
    });
  } finally {
    scratch.dispose();
  }
}
