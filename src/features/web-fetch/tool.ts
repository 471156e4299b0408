import * as z from "zod/mini";
import { defineTool } from "../../agent/define-tool.ts";
import type { Plugin } from "../../agent/plugin.ts";
import type { ToolDefinition } from "../../agent/tool.ts";
import type { CallNeeds } from "../../permissions/needs.ts";
import type { ProcessRunner } from "../../system/process.ts";
import { handsOutCredentials } from "./addresses.ts";

const isWebAddress = (text: string): boolean => /^https?:$/.test(URL.parse(text)?.protocol ?? "");

/** The host, with its port unless that is the usual one. A rule that names no port covers every port. */
export function needsOfFetch(address: string): CallNeeds {
  const { hostname, port } = new URL(address);
  const name = hostname.replace(/(?<!\.)\.+$/, "");
  const subject = port ? `${name}:${port}` : name;
  const reason = `\`web_fetch\` contacts ${subject}`;
  const needs = { consent: "needed", subject, widerSubject: name, reason } as const;
  if (!handsOutCredentials(hostname)) return needs;
  return { ...needs, guarded: name, reason: `${reason}, which may hand out this machine's cloud credentials` };
}

const webFetchTool = (processes: ProcessRunner): ToolDefinition<{ url: string }> =>
  defineTool({
    name: "web_fetch",
    description:
      "Fetch a web page (http or https URL) as Markdown. Also gets text, JSON and images. It runs no scripts.",
    permission: "read",
    annotations: { readOnly: true, openWorld: true },
    deferred: true,
    get schema() {
      return z.strictObject({ url: z.string().check(z.refine(isWebAddress, "must begin with http:// or https://")) });
    },
    needs: ({ url }) => needsOfFetch(url),
    execute: async ({ url }, ctx) => (await import("./fetch-page.ts")).fetchPage(new URL(url), ctx, processes),
  });

export const webFetch: Plugin = {
  name: "web_fetch",
  attach: (api) => void api.addTool(webFetchTool(api.session.services.processes)),
};
