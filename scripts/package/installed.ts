import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { $ } from "bun";
import { version } from "../../package.json";
import { startModelServer } from "../../test/support/model-server/server.ts";

/** Throws unless this ama runs the demo and a detached job, and serves the page. It gets a home folder of its own. */
export async function checkInstalled(program: string, cwd: string, given: NodeJS.ProcessEnv): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), "ama-installed-"));
  const env = { ...given, AMA_CONFIG_DIR: `${home}/config`, AMA_DATA_DIR: `${home}/data`, XDG_STATE_HOME: home };
  const ama = async (...args: string[]) => (await $`${program} ${args}`.cwd(cwd).env(env).text()).trim();
  const model = await startModelServer({
    script: [{ toolCalls: [{ name: "bash", args: { command: "echo worked >job.txt" } }] }, { text: "Done." }],
  });
  try {
    mkdirSync(env.AMA_CONFIG_DIR);
    const config = { defaultModel: "mock/m", providers: { mock: { baseUrl: `${model.url}/v1` } } };
    writeFileSync(join(env.AMA_CONFIG_DIR, "config.json"), JSON.stringify(config));
    if ((await ama("--version")) !== version || !(await ama("demo")).includes("The tests pass."))
      throw new Error("The ama command does not work.");

    const answer = await ama("jobs", "wait", await ama("--detach", "Work", "--permission-mode", "full-auto"));
    if (answer !== "Done." || readFileSync(join(cwd, "job.txt"), "utf8") !== "worked\n")
      throw new Error(`The job did not do its work: ${answer}`);

    // An installed package builds the page when it is first asked for.
    const link = await ama("web", "--print");
    const html = await (await fetch(link)).text();
    const script = /assets\/main-\w+\.js/.exec(html)?.[0];
    if (!script || !(await fetch(new URL(script, link))).ok) throw new Error(`The page is not served: ${html}`);
  } finally {
    await ama("serve", "stop");
    await model.stop();
    rmSync(home, { recursive: true });
  }
}
