import { keyProblem } from "../../settings/credentials.ts";
import { ModelCatalog } from "../../settings/model-catalog.ts";
import { ProcessRunner } from "../../system/processes/process.ts";
import { usageError } from "../arguments.ts";
import type { Command } from "../command.ts";
import { table } from "../console.ts";
import { readSecret } from "../secret-input.ts";
import { settingsFor } from "../session-flags.ts";

export const command: Command = {
  about: "Shows where each provider's key comes from, and stores keys in auth.json. A key is never printed.",
  usage: [
    "auth [list]",
    "auth set PROVIDER       asks for the key, or reads it from standard input",
    "auth remove PROVIDER",
  ],
  flags: [],
  examples: ["ama auth set anthropic", "pass show openai | ama auth set openai", "ama auth remove openai"],
  async run(invocation) {
    const { args, console } = invocation;
    const [action, name, surplus] = args.action("auth", ["list", "set", "remove"], "list");
    const { config, env, credentials } = await settingsFor(invocation);
    const catalog = new ModelCatalog({ config, env, credentials }, new ProcessRunner());
    if (action === "list") {
      const rows = catalog.providerIds.map((id) => {
        const provider = catalog.provider(id);
        const { needsKey, keyEnv } = provider;
        return [id, catalog.keyOrigin(provider) ?? (needsKey ? `none (${keyEnv[0]})` : "none needed")];
      });
      return void console.print(table([["PROVIDER", "KEY"], ...rows]));
    }
    if (!name) throw usageError(`Name a provider, as in: ama auth ${action} anthropic`);
    if (surplus)
      throw usageError(
        "A key on the command line stays in the shell's history. Leave it out to be asked, or pipe it in.",
      );
    const { id } = catalog.provider(name);
    if (action === "remove") {
      if (!credentials.isStored(id)) return void console.print(`No key is stored for ${id}.`);
      await credentials.store(id, undefined);
      return void console.print(`Removed the key for ${id}.`);
    }
    const key = (await readSecret(`Key for ${id}: `)).trim();
    if (!key) throw usageError("No key was given, and nothing was stored.");
    const problem = keyProblem(key);
    if (problem) throw usageError(problem);
    await credentials.store(id, key);
    console.print(`Stored the key for ${id} in ${credentials.authFile}.`);
    if (config.providers?.[id]?.apiKey)
      console.note(`providers.${id}.apiKey in config.json is used first. Remove it to use this key.`);
  },
};
