import { ServerControl } from "../../server/control.ts";
import { listensAt } from "../../server/places.ts";
import { tokenIn } from "../../server/token.ts";
import type { Command, Invocation } from "../command.ts";

async function showStatus({ args, console }: Invocation, control: ServerControl): Promise<void> {
  const address = control.isRunning ? control.places.readAddress() : undefined;
  const answer = address?.host === control.places.host ? await control.ask() : undefined;
  const status = { running: control.isRunning, pid: address?.pid, url: address?.url, version: address?.amaVersion };
  const problems =
    answer?.problems ?? (address?.host === control.places.host ? ["It does not answer. Run: ama serve restart"] : []);
  if (args.has("json")) return console.json({ ...status, ...(address && { host: address.host, problems }) });
  if (!status.running) return console.print("The server is not running.");
  const where = [`pid ${status.pid} on ${address?.host}`, `version ${status.version}`, status.url]
    .filter(Boolean)
    .join(", ");
  console.print([`The server is running (${where}).`, ...problems].join("\n"));
}

export const command: Command = {
  about: "The server that jobs and schedules live in. There is one for each data folder.",
  usage: [
    "serve            runs it in the foreground",
    "serve start      starts it in the background, and returns when it is ready",
    "serve stop       lets running commands finish, and returns when it has gone; its jobs go on at the next start",
    "serve restart",
    "serve status",
    "serve token      prints what a client on the network has to send",
    "serve install    has systemd or launchd start it, also after a reboot",
  ],
  flags: [
    ["--listen <[host:]port>", "Also speak HTTP and WebSocket there; the host is 127.0.0.1 unless given"],
    ["--json", "With status: print JSON"],
  ],
  examples: [
    "ama serve install",
    "ama serve start --listen 7777",
    "ama serve status --json",
    "ama serve token",
    "ama serve restart",
    "ama serve stop",
  ],
  async run(invocation) {
    const { args, env, console } = invocation;
    const control = new ServerControl(env);
    const listen = args.text("listen");
    if (listen !== undefined) (await import("../../server/listeners.ts")).parseListen(listen);
    if (!args.words.length) {
      control.refuseInsideJob();
      return void (await (await import("../jobs/serving.ts")).runServer(invocation, listen));
    }
    const [action] = args.action("serve", ["start", "stop", "restart", "status", "token", "install"]);
    args.refuseWordsAfter("serve", 1);
    if (action === "status") return void (await showStatus(invocation, control));
    control.refuseInsideJob();
    if (action === "token") return void console.print(tokenIn(control.places.token));
    if (action === "stop")
      return void console.print((await control.stop()) ? "The server has stopped." : "The server is not running.");
    const now = control.isRunning ? control.places.readAddress()?.listen : undefined;
    if (action === "install")
      return (await import("../jobs/installing.ts")).installService(invocation, control, listen ?? now);
    const listensThere = listen === undefined || listensAt(now, listen);
    if (action === "restart" || !listensThere) await control.stop();
    const { pid, url } = await control.ensure(listen ?? now);
    return void console.print(`The server is running (pid ${pid}${url ? `, ${url}` : ""}).`);
  },
};
