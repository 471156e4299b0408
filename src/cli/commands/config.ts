import { updateUserConfig, userFile } from "../../settings/config.ts";
import { configSchema } from "../../settings/config-schema.ts";
import { userDirs } from "../../settings/dirs.ts";
import { AmaError, EXIT } from "../../system/errors.ts";
import { keysAt, valueAt } from "../../system/formats/schema.ts";
import { isRecord } from "../../system/records.ts";
import { didYouMean } from "../../system/suggest.ts";
import { usageError } from "../arguments.ts";
import type { Command } from "../command.ts";
import { settingsFor } from "../session-flags.ts";

const pathOf = (key: string): (string | number)[] =>
  key
    .replace(/\[(\d+)\]/g, ".$1")
    .split(".")
    .map((part) => (/^\d+$/.test(part) ? Number(part) : part));

function checkKey(path: (string | number)[]): void {
  const schema = configSchema();
  for (const [depth, part] of path.entries()) {
    const known = keysAt(schema, path.slice(0, depth));
    if (!known.length || known.includes(String(part))) continue;
    const hint = didYouMean(String(part), known) || ` The keys here are: ${known.join(", ")}.`;
    throw new AmaError(EXIT.config, `Unknown key "${path.slice(0, depth + 1).join(".")}".${hint}`);
  }
}

/** JSON where it reads as JSON, and otherwise the text itself. */
function valueFrom(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Hides keys and header values, but not the `$VARIABLE` that names one. */
function masked(value: unknown, secret = false): unknown {
  if (typeof value === "string") return secret && !/^\$\{?\w+\}?$/.test(value) ? "[hidden]" : value;
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [key, masked(each, secret || key === "apiKey" || key === "headers")]),
  );
}

export const command: Command = {
  about: "Shows the settings in force, and changes the user's config.json. Comments in the file are kept.",
  usage: [
    "config [list]",
    "config get KEY",
    "config set KEY VALUE    VALUE is JSON, or plain text",
    "config unset KEY",
    "config path",
  ],
  flags: [],
  examples: [
    "ama config set defaultModel anthropic/claude-opus-5-5",
    `ama config set providers.local '{"baseUrl": "http://127.0.0.1:8080/v1"}'`,
    "ama config get defaultModel",
    "ama config unset providers.local",
    'cat "$(ama config path)"',
  ],
  async run(invocation) {
    const { args, console, env } = invocation;
    const [action, key, value, surplus] = args.action("config", ["list", "get", "set", "unset", "path"], "list");
    const dirs = userDirs(env);
    if (action === "path") return void console.print(userFile(dirs, "config.json"));
    if (action === "list") return void console.json(masked((await settingsFor(invocation)).config), 2);
    if (!key) throw usageError(`Name a key, as in: ama config ${action} defaultModel`);
    const path = pathOf(key);
    // A misspelt key that is in the file must stay removable.
    if (action === "unset") return void (await updateUserConfig(dirs, [{ path, value: undefined }]));
    checkKey(path);
    if (action === "set") {
      if (value === undefined || surplus !== undefined)
        throw usageError("ama config set takes a key and one value. Quote a value that has spaces.");
      return void (await updateUserConfig(dirs, [
        { path, value: path.at(-1) === "apiKey" ? value : valueFrom(value) },
      ]));
    }
    const found = valueAt(masked((await settingsFor(invocation)).config), path);
    if (found === undefined) throw new AmaError(EXIT.failed, `${key} is not set.`);
    if (typeof found === "string") console.print(found);
    else console.json(found, 2);
  },
};
