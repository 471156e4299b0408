import type { Prompt } from "@modelcontextprotocol/client";
import type { PluginSession, SlashCommand } from "../../agent/plugin.ts";
import { count, oneLine } from "../../system/text.ts";
import { contentBlocks } from "./content.ts";
import { serverPrefix } from "./names.ts";
import type { McpServer } from "./server.ts";

const WORD = /(?:([\w.-]+)=)?(?:"([^"]*)"(?!\S)|'([^']*)'(?!\S)|(\S+))/g;

/** `name=value` sets that argument. Other words fill the rest in order, and the last of those takes all that is left. */
function promptArguments(names: readonly string[], typed: string): Record<string, string> {
  const values = new Map<string, string>();
  const words: string[] = [];
  for (const [whole, name, double, single, bare = ""] of typed.matchAll(WORD)) {
    const value = double ?? single ?? bare;
    if (name && names.includes(name)) values.set(name, value);
    else words.push(name ? whole : value);
  }
  const open = names.filter((name) => !values.has(name));
  if (words.length && !open.length)
    throw new Error(`It takes ${count(names.length, "argument")}, and "${words[0]}" is one more.`);
  for (const name of open) {
    const taken = words.splice(0, name === open.at(-1) ? words.length : 1);
    if (taken.length) values.set(name, taken.join(" "));
  }
  return Object.fromEntries(values);
}

/** A server's prompt as `/mcp__server__prompt`. */
export function promptCommand(server: McpServer, prompt: Prompt, session: PluginSession): SlashCommand {
  const name = (serverPrefix(server.name) + prompt.name.replace(/[^\p{L}\p{N}_-]/gu, "_")).toLowerCase();
  const parameters = prompt.arguments ?? [];
  const argumentHint = parameters.map((each) => (each.required ? each.name : `[${each.name}]`)).join(" ") || undefined;
  return {
    name,
    description: oneLine(prompt.description ?? prompt.title ?? `A prompt of ${server.name}`, 100),
    argumentHint,
    async run(typed, signal) {
      const values = promptArguments(
        parameters.map((each) => each.name),
        typed,
      );
      for (const { name: wanted, required, description: body } of parameters) {
        if (!required || Object.hasOwn(values, wanted)) continue;
        const answer = await session.services.attendant.ask(
          { title: wanted, body, options: [], freeText: true },
          signal,
        );
        if (answer === undefined) throw new Error(`"${wanted}" is missing: /${name} ${argumentHint}`);
        values[wanted] = answer;
      }
      const request = { name: prompt.name, arguments: values };
      const { messages } = await server.use((client, limits) => client.getPrompt(request, limits), signal);
      const hasRoles = messages.some(({ role }) => role !== "user");
      const parts = messages.map(({ role, content }) => {
        const texts = contentBlocks(content, session).map((block) =>
          block.type === "text" ? block.text : "[An image was left out.]",
        );
        return (hasRoles ? `${role}: ` : "") + texts.join("\n");
      });
      const text = parts.join("\n\n");
      return text.trim() ? { prompt: text } : { text: `${server.name} gave an empty prompt.` };
    },
  };
}
