import type { PluginSession } from "../../agent/plugin.ts";
import { SESSION_SOURCE } from "../../permissions/permissions.ts";
import { idleRules, parseRule, RULE_ACTIONS, type Rule, refuseMisspeltRules } from "../../permissions/rules.ts";
import { summarize } from "../../permissions/summary.ts";
import { normalizeMode, PERMISSION_MODES } from "../../protocol/modes.ts";
import { forgetSavedRule, savedRulesFile } from "../../settings/saved-rules.ts";
import type { Settings } from "../../settings/settings.ts";
import { didYouMean } from "../../system/suggest.ts";
import type { ConversationContext } from "../feature.ts";

async function forget(settings: Settings, { permissions }: PluginSession, text: string): Promise<string> {
  const savedIn = savedRulesFile(settings.dirs);
  const named = permissions.rules.filter((rule) => rule.text === text);
  const removable = named.filter(({ source }) => source === SESSION_SOURCE || source === savedIn);
  if (!named.length)
    throw new Error(
      `There is no rule ${text}.${didYouMean(
        text,
        permissions.rules.map((rule) => rule.text),
      )}`,
    );
  if (!removable.length) throw new Error(`${text} comes from ${named[0]?.source}. Change it there.`);
  if (removable.some(({ source }) => source === savedIn)) await forgetSavedRule(settings.dirs, settings.cwd, text);
  const stays = (rule: Rule): boolean => !removable.some((gone) => Bun.deepEquals(gone, rule));
  permissions.rules = permissions.rules.filter(stays);
  return `Removed ${text}.`;
}

/** The `/permissions` command. */
export async function runPermissions(
  { settings, isTrusted }: ConversationContext,
  session: PluginSession,
  args: string,
): Promise<string> {
  const { permissions } = session;
  const [word = "", rest = ""] = args.trim().split(/\s+(.*)/s);
  if (!word) {
    const state = [`Trusted: ${isTrusted() ? "yes" : "no"}`, `Sandbox: ${permissions.confinement ? "on" : "off"}`];
    return summarize(permissions)
      .toSpliced(2, 0, ...state)
      .join("\n");
  }
  const mode = PERMISSION_MODES.find((each) => each === normalizeMode(word));
  if (mode && !rest) {
    session.setMode(mode);
    return `The mode is now ${mode}.`;
  }
  if (word.toLowerCase() === "forget" && rest) return forget(settings, session, rest);
  const action = RULE_ACTIONS.find((each) => each === word.toLowerCase());
  if (!action || !rest) {
    throw new Error(
      `/permissions takes a mode (${PERMISSION_MODES.join(", ")}), or allow, ask, deny or forget and a rule.`,
    );
  }
  const rule = parseRule(rest, action, SESSION_SOURCE, "/permissions");
  const loaded = session.tools.all().map(({ name }) => name);
  refuseMisspeltRules([{ ...rule, source: "/permissions" }], loaded);
  permissions.rules = [...permissions.rules, rule];
  return [`Added ${action} ${rest}, until this session ends.`, ...idleRules([rule], loaded)].join("\n");
}
