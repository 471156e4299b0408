import { Agent, type AgentOptions, ToolManager, type ToolPlugin } from "ama-agent";
import * as builtIn from "ama-agent/tools";
import type { LoggedRequest } from "./model-server/server.ts";
import { createWorld, KEY, providerFor, type WorldOptions } from "./world.ts";

/** A world, and agents that work in its workspace with its model. */
export async function sdkWorld(options: WorldOptions = {}) {
  const world = await createWorld(options);
  const { api = "openai-completions" } = options;
  const warnings: string[] = [];
  const base = {
    gatewayConfig: { apiKey: KEY, baseURL: providerFor(api, world.server.url).baseUrl, api: options.api },
    modelConfig: { model: "gpt-4o" },
    workdir: world.cwd,
    onWarning: (message: string) => void warnings.push(message),
  };
  return { ...world, base, warnings, agent: (more: Partial<AgentOptions> = {}) => new Agent({ ...base, ...more }) };
}

export const ask = (content = "Go") => [{ role: "user" as const, content }];

export const toolPlugin = (name: string, more: Partial<ToolPlugin> = {}): ToolPlugin => ({
  name,
  config: { type: "function", function: { name, parameters: { type: "object" } } },
  execute: async () => ({ success: true, content: `${name} ran` }),
  ...more,
});

export function managerOf(...plugins: ToolPlugin[]): ToolManager {
  const tools = new ToolManager();
  for (const plugin of plugins) tools.register(plugin);
  return tools;
}

export const codingTools = () => managerOf(...Object.values(builtIn).map((create) => create()));

export const systemOf = ({ body }: LoggedRequest): string =>
  body.messages[0].role === "system" ? body.messages[0].content : "";

export const lastText = ({ body }: LoggedRequest): string => body.messages.at(-1).content;
