import { command as agentCommand } from "../agent-command.ts";
import { type Flag, HELP_FLAG } from "../arguments.ts";
import type { Command } from "../command.ts";
import { COMPLETION_SCRIPTS, type CompletedCommand, type CompletedFlag } from "../completion-scripts.ts";

/** A flag's choices are read from its help, as `<a|b>` or as a list such as "text, json or stream-json". */
function completed([spelling, help]: Flag): CompletedFlag {
  const names = spelling.match(/(?<![\w<[|-])--?[\w-]+/g) ?? [];
  const placeholder = /<(.*)>/.exec(spelling)?.[1];
  if (!placeholder) return { names, help };
  if (/^(?:file|module|path)$/.test(placeholder)) return { names, help, value: "file" };
  if (placeholder === "dir") return { names, help, value: "folder" };
  const listed = /^[\w-]+(?:\|[\w-]+)+$/.exec(placeholder) ?? /(?<=^|: )[a-z-]+(?:(?:, | or )[a-z-]+)+$/.exec(help);
  return { names, help, value: listed?.[0].split(/\||, | or /) ?? "text" };
}

/** The words that follow a command's name in its usage lines, as in `auth [list]` or `permissions trust | untrust`. */
export function actionsOf({ usage }: Command): CompletedCommand["words"] {
  const actions = usage.flatMap((form) => {
    const words = /^\S+ \[?([a-z][a-z-]*(?: ?\| ?[a-z-]+)*)(?![\w])/.exec(form)?.[1]?.split(/ ?\| ?/) ?? [];
    return words.map((word): [string, string] => [word, form.split(/ {2,}/)[1] ?? ""]);
  });
  return [...new Map(actions)];
}

export const command: Command = {
  about: "Prints a completion script for a shell.",
  usage: ["completions bash|zsh|fish"],
  flags: [],
  examples: [
    `echo 'eval "$(ama completions bash)"' >> ~/.bashrc`,
    `echo 'eval "$(ama completions zsh)"' >> ~/.zshrc`,
    "echo 'ama completions fish | source' >> ~/.config/fish/config.fish",
  ],
  async run({ args, console, commands: table }) {
    const [shell] = args.action("completions", ["bash", "zsh", "fish"]);
    args.refuseWordsAfter("completions", 1);
    const flagsOf = ({ flags }: Command): CompletedFlag[] => [...flags, HELP_FLAG].map(completed);
    const commands: CompletedCommand[] = [];
    for (const [name, { load }] of table) {
      const { command } = await load();
      commands.push({ name, words: actionsOf(command), flags: flagsOf(command) });
    }
    commands.push({
      name: "",
      words: [...table].map(([name, { summary }]) => [name, summary]),
      flags: flagsOf(agentCommand),
    });
    console.print(COMPLETION_SCRIPTS[shell](commands));
  },
};
