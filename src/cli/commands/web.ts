import { rmSync } from "node:fs";
import { ServerControl } from "../../server/control.ts";
import { idOfLog } from "../../session/jobs/job-index.ts";
import { JobList } from "../../session/jobs/job-list.ts";
import type { Command } from "../command.ts";
import { offerLink } from "../jobs/page-link.ts";

async function stopServing(control: ServerControl): Promise<string> {
  rmSync(control.places.page, { force: true });
  const listens = control.isRunning && control.places.readAddress()?.url;
  const { url } = listens && (await control.stop()) ? await control.ensure() : {};
  if (url)
    throw new Error(`The installed service has the server listen at ${url}. Stop it, and run: ama serve install`);
  return "The page is not served any more.";
}

export const command: Command = {
  about: "Opens the server's jobs in a browser, with a link that works once. It starts the server if none is running.",
  usage: ["web [ID]    with an id, that job"],
  flags: [
    ["--print", "Only print the link"],
    ["--listen <[host:]port>", "Serve it there, in place of the last port or a free one on 127.0.0.1"],
    ["--off", "Close the port. Jobs go on"],
  ],
  examples: ["ama web", "ama web 3f2a91c0 --print", "ama web --listen 7777"],
  async run(invocation) {
    const { args, cwd, env, console } = invocation;
    args.refuseWordsAfter("web", args.has("off") ? 0 : 1);
    const control = new ServerControl(env);
    control.refuseInsideJob();
    if (args.has("off")) return void console.print(await stopServing(control));
    const listen = args.text("listen");
    if (listen !== undefined) (await import("../../server/listeners.ts")).parseListen(listen);
    const [reference] = args.words;
    const sessionId = reference && idOfLog(new JobList(control.places.dirs.data).fileOf(reference, cwd));
    await control.ensure();
    const client = control.connect();
    offerLink(invocation, await client.request("open_page", { listen }).finally(() => client.close()), sessionId);
  },
};
