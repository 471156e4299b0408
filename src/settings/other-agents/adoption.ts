import type { PermissionMode } from "../../protocol/modes.ts";
import type { Env } from "../../system/paths.ts";
import { mergeRecords } from "../../system/records.ts";
import { count } from "../../system/text.ts";
import type { Config } from "../config-schema.ts";
import type { OtherAgent } from "../setup.ts";
import { Adopted, type Reading, type Site, stricter, UNTRUSTED } from "./adopted.ts";

const MAX_NAMED = 5;

/** Those in use whole and, with Claude Code's not among them, what its project files deny. */
export async function readSetups(site: Site, inUse: readonly OtherAgent[], holdsDenials: boolean): Promise<Reading[]> {
  const readings: Reading[] = [];
  if (inUse.includes("claude")) readings.push(await (await import("./claude/setup.ts")).readClaude(site));
  else if (holdsDenials) readings.push(await (await import("./claude/settings.ts")).readDenials(site));
  if (inUse.includes("codex")) readings.push((await import("./codex/setup.ts")).readCodex(site));
  return readings;
}

function warningsOf({ findings }: Adopted): string[] {
  const problems = findings.filter(({ why }) => why && why !== UNTRUSTED);
  const mild = problems.filter(({ weight }) => !weight);
  const named = [...new Set(mild.map(({ item }) => item))];
  const list =
    named.slice(0, MAX_NAMED).join(", ") + (named.length > MAX_NAMED ? ` and ${named.length - MAX_NAMED} more` : "");
  return [
    ...problems.flatMap(({ file, item, why, weight }) => (weight === "grave" ? `${file}: ${item}: ${why}.` : [])),
    ...(mild.length
      ? [`${count(named.length, "item")} of your other agent's setup not in force: ${list}. See: ama doctor`]
      : []),
  ];
}

/** The setups, laid under the user's own settings. Of two modes, the stricter holds. */
export async function adopt(
  readings: readonly Reading[],
  trusted: boolean,
  own: { config: Config; env: Env },
  chosen: { permissionMode?: PermissionMode; lockedDown?: boolean },
) {
  const adopted = new Adopted();
  for (const reading of readings) await reading.adoptInto(adopted, trusted);
  const mode = adopted.mode && stricter(own.config.permission?.mode, adopted.mode);
  const config = mergeRecords(mergeRecords(adopted.config, own.config), mode ? { permission: { mode } } : {});
  const wanted = chosen.permissionMode ?? config.permission?.mode;
  if (adopted.askingRequiredBy && (wanted === "bypass" || wanted === "full-auto"))
    adopted.unkept(
      adopted.askingRequiredBy,
      "disableBypassPermissionsMode",
      `it rules out ${wanted} mode, so the mode is default`,
    );
  for (const finding of adopted.findings) {
    const server = /^MCP server (.*)/.exec(finding.why ? "" : finding.item)?.[1];
    const bannedBy = server && adopted.serverBans.map((bans) => bans(server, false)).find(Boolean);
    if (bannedBy) Object.assign(finding, { why: `${bannedBy} turns it off`, weight: "meant" });
  }
  if (chosen.lockedDown) adopted.addedDirs.length = 0;
  return { adopted, config, env: { ...own.env, ...adopted.env }, warnings: warningsOf(adopted) };
}
