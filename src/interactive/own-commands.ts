import { textOf } from "../protocol/content.ts";
import { count, inert } from "../system/text.ts";
import type { Driver, OwnCommand } from "./driver.ts";

export interface CommandHost {
  driver(): Driver;
  /** The front end's keys, for `/help`. */
  keys(): [key: string, meaning: string][];
  /** Sends a sequence to the terminal. Absent where none may be sent. */
  writeSequence?(sequence: string): void;
  quit(): void;
}

const MESSAGES_SEARCHED = 200;

const PREFIXES: [string, string][] = [
  ["!command", "Run a command, and show its output to the model"],
  ["!!command", "Run a command, and keep its output to yourself"],
  ["@path", "Attach a file or an image"],
];

function helpText(host: CommandHost): string {
  const commands = host
    .driver()
    .commands.map(({ name, argumentHint, description }): [string, string] => [
      `/${name} ${argumentHint ?? ""}`.trim(),
      description,
    ]);
  const groups = [commands, PREFIXES, host.keys()];
  const column = Math.min(22, Math.max(...groups.flat().map(([name]) => name.length)));
  const row = (name: string, meaning: string): string =>
    `${name.length > column ? `${name}\n${" ".repeat(column)}` : name.padEnd(column)}  ${meaning}`;
  return groups.map((rows) => rows.map(([name, meaning]) => row(name, meaning)).join("\n")).join("\n\n");
}

async function copyReply(host: CommandHost, what: string): Promise<string> {
  if (what && what !== "code") throw new Error('/copy takes nothing, or "code".');
  const { client, desk } = host.driver();
  const { messages } = await client.request("get_messages", { last: MESSAGES_SEARCHED });
  const reply = messages.findLast(({ role, content }) => role === "assistant" && textOf(content).trim());
  const whole = textOf(reply?.content ?? "");
  let text = what ? "" : whole;
  const keep = (code: string): string => {
    text = code.replace(/\n$/, "");
    return "";
  };
  if (what) Bun.markdown.render(whole, { code: keep });
  if (!text) return what ? "The last reply has no code block." : "There is no reply to copy yet.";
  const { copySequence, copyWithProgram } = await import("./clipboard.ts");
  const size = count(text.split("\n").length, "line");
  // What is copied may be pasted into a terminal.
  if (await copyWithProgram(desk, inert(text))) return `Copied ${size}.`;
  if (!host.writeSequence) throw new Error("There is no clipboard here. /export saves the conversation in a file.");
  host.writeSequence(copySequence(inert(text)));
  return `Sent ${size} to the terminal's clipboard.`;
}

/** The commands that need a person at a terminal, and so are not a plugin's. */
export function ownCommands(host: CommandHost): OwnCommand[] {
  return [
    {
      name: "copy",
      argumentHint: "[code]",
      description: "Copy the last reply, or its last code block",
      run: async (args) => ({ text: await copyReply(host, args.trim().toLowerCase()) }),
    },
    {
      name: "detach",
      description: "Leave, and let the server go on with it",
      async run(_args, signal) {
        const { desk } = host.driver();
        if (!desk.isAttached && !desk.detach) throw new Error("This conversation cannot be detached.");
        if (desk.detach && !(await desk.detach(signal))) return { text: "It is still here." };
        desk.isAttached = true;
        return void host.quit();
      },
    },
    { name: "help", description: "List the commands and keys", run: async () => ({ text: helpText(host) }) },
    { name: "quit", description: "Leave; the session is saved", run: async () => void host.quit() },
  ];
}
