import * as z from "zod/mini";
import { defineTool } from "../../agent/define-tool.ts";
import type { Plugin } from "../../agent/plugin.ts";
import type { ToolDefinition } from "../../agent/tool.ts";
import type { Effects } from "../../permissions/needs.ts";
import type { ProcessRunner } from "../../system/processes/process.ts";
import { handsOutCredentials } from "./addresses.ts";

const isWebAddress = (text: string): boolean => /^https?:$/.test(URL.parse(text)?.protocol ?? "");

export function effectsOfFetch(address: string): Effects {
  const { hostname, port } = new URL(address);
  const name = hostname.replace(/(?<!\.)\.+$/, "");
  const host = port ? `${name}:${port}` : name;
  const reason = `\`web_fetch\` contacts ${host}`;
  const effects = { consent: "needed", host, reason } as const;
  if (!handsOutCredentials(hostname)) return effects;
  return { ...effects, guarded: name, reason: `${reason}, which may hand out this machine's cloud credentials` };
}

const webFetchTool = (processes: ProcessRunner): ToolDefinition<{ url: string }> =>
  defineTool({
    name: "web_fetch",
    category: "fetch",
    description:
      "Fetch a web page (http or https URL) as Markdown. Also gets text, JSON and images. It runs no scripts.",
    permission: "read",
    annotations: { readOnly: true, openWorld: true },
    deferred: true,
    schema: () =>
      z.strictObject({ url: z.string().check(z.refine(isWebAddress, "must begin with http:// or https://")) }),
    effects: ({ url }) => effectsOfFetch(url),
    execute: async ({ url }, ctx) => (await import("./fetch-page.ts")).fetchPage(new URL(url), ctx, processes),
  });

export const webFetch: Plugin = {
  name: "web_fetch",
  attach: (api) => void api.addTool(webFetchTool(api.session.services.processes)),
};
