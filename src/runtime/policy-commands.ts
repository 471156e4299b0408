import type { Session } from "../agent/session.ts";
import { normalizeMode, PERMISSION_MODES } from "../permissions/modes.ts";
import { SESSION_SOURCE } from "../permissions/permissions.ts";
import { idleRules, parseRule, RULE_ACTIONS, type Rule, refuseMisspeltRules } from "../permissions/rules.ts";
import { summarize } from "../permissions/summary.ts";
import { messageOf } from "../system/errors.ts";
import { isInside } from "../system/paths.ts";
import { didYouMean } from "../system/suggest.ts";
import { forgetSavedRule, savedRulesFile } from "./saved-rules.ts";
import type { Settings } from "./settings.ts";
import { isRecordedAsTrusted, recordTrust } from "./trust.ts";

const ANSWER_TIMEOUT_MS = 600_000;

async function forget(settings: Settings, { permissions }: Session, text: string): Promise<string> {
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
  settings.rules = settings.rules.filter(stays);
  return `Removed ${text}.`;
}

/** The `/permissions` command. */
export async function runPermissions(settings: Settings, session: Session, args: string): Promise<string> {
  const { permissions } = session;
  const [word = "", rest = ""] = args.trim().split(/\s+(.*)/s);
  if (!word) {
    const state = [`Trusted: ${settings.trusted ? "yes" : "no"}`, `Sandbox: ${permissions.confinement ? "on" : "off"}`];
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

/** Withdraws the folder's trust, now and for later starts, unless someone who is there gives it again. */
export async function askForTrustAgain(settings: Settings, session: Session, what: string): Promise<void> {
  const { cwd, dirs, trusted } = settings;
  const { approvals, attendant } = session.services;
  const { above = [] } = settings.trust;
  const writable = above.filter((folder) => session.permissions.roots.some((root) => isInside(root, folder)));
  [settings.trusted, settings.trust.above] = [false, []];
  const recorded: string[] = [];
  for (const folder of [...writable, cwd])
    if (await isRecordedAsTrusted({ ...settings, cwd: folder }).catch(() => false)) recorded.push(folder);
  const save = async (record: true | "ask"): Promise<void> => {
    try {
      for (const folder of recorded) await recordTrust(dirs, folder, record);
    } catch (error) {
      session.warn(`trust.json was not changed: ${messageOf(error)}`);
    }
  };
  await save("ask");
  if (!trusted && !above.length) return;
  const signal = AbortSignal.any([
    AbortSignal.timeout(ANSWER_TIMEOUT_MS),
    ...(session.run ? [session.run.signal] : []),
  ]);
  const options = [
    { value: "no", label: "Do not trust it", description: "Its hooks stop running" },
    { value: "yes", label: "Trust it again" },
  ];
  const answer = await approvals.inTurn(signal, () =>
    attendant.ask({ title: `${what} Do you still trust ${cwd}?`, options }, signal),
  );
  if (answer !== "yes")
    return session.warn(`${cwd} is no longer trusted. To trust it again, run: ama permissions trust`);
  [settings.trusted, settings.trust.above] = [trusted, above];
  await save(true);
}
