// Claude Code's settings files, and the part of them that holds whether or not its setup is used.
import { join } from "node:path";
import type { RuleAction } from "../../../permissions/rules.ts";
import { messageOf } from "../../../system/errors.ts";
import { readTextFile } from "../../../system/files.ts";
import { readJsonFile } from "../../../system/formats/settings-file.ts";
import { isRecord } from "../../../system/records.ts";
import { oneLine } from "../../../system/text.ts";
import type { Adopted, Reading, Site } from "../adopted.ts";
import { type RuleOrigin, type Translation, translateRule } from "./rules.ts";

export interface SettingsFile extends RuleOrigin {
  scope: "user" | "project" | "managed";
  /** For a broken file, what could be made of it. */
  content: Record<string, unknown>;
  /** Every entry that is meant to restrict, wherever in the file it stands. */
  restrictions: { action: RuleAction; text: unknown; isMisplaced: boolean }[];
  broken?: { why: string; isUnreadable: boolean };
}

const ACTIONS: Readonly<Record<string, RuleAction>> = {
  deny: "deny",
  denied: "deny",
  disallowedtools: "deny",
  ask: "ask",
};

/** Read from the text, so that a repeated key or a slip of syntax loses none. */
async function restrictionsIn(source: string): Promise<SettingsFile["restrictions"]> {
  const found: SettingsFile["restrictions"] = [];
  (await import("jsonc-parser")).visit(source, {
    onLiteralValue(text, _offset, _length, _line, _column, pathOf) {
      const keys = pathOf().filter((key) => typeof key === "string");
      const at = keys.findIndex((key) => Object.hasOwn(ACTIONS, key.toLowerCase()));
      const action =
        at > 1 || (at === 1 && !/^perm/i.test(keys[0] ?? "")) ? undefined : ACTIONS[keys[at]?.toLowerCase() ?? ""];
      if (action && text !== null)
        found.push({ action, text, isMisplaced: keys.join(".") !== `permissions.${action}` });
    },
  });
  return found;
}

export async function readSettingsFile(
  origin: RuleOrigin,
  scope: SettingsFile["scope"],
): Promise<SettingsFile | undefined> {
  const empty = { ...origin, scope, content: {}, restrictions: [] };
  let source: string | undefined;
  try {
    source = readTextFile(origin.file);
    if (source === undefined) return undefined;
    const content = await readJsonFile(origin.file);
    if (!isRecord(content)) throw new Error("It holds no JSON object.");
    return { ...empty, content, restrictions: await restrictionsIn(JSON.stringify(content)) };
  } catch (error) {
    const why = messageOf(error)
      .replace(origin.file, "it")
      .replace(/(?:\. (?:Correct|Join) .*)?\.$/, "");
    if (source === undefined) return { ...empty, broken: { why, isUnreadable: true } };
    const content: unknown = (await import("jsonc-parser")).parse(source);
    // After a slip, the parser may lose its place among the keys.
    const listed = [...source.matchAll(/["']?\b(deny|ask)["']?\s*:?\s*\[((?:"(?:[^"\\\n]|\\.)*"|[^\]])*)/g)].flatMap(
      ([, action, list = ""]) =>
        [...list.matchAll(/"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'/g)].map(([, double, single]) => ({
          action: action as RuleAction,
          text: double?.replace(/\\(["\\/])/g, "$1") ?? single,
          isMisplaced: false,
        })),
    );
    const restrictions = [
      ...new Map(
        [...(await restrictionsIn(source)), ...listed].map((each) => [each.action + each.text, each]),
      ).values(),
    ];
    return { ...empty, content: isRecord(content) ? content : {}, restrictions, broken: { why, isUnreadable: false } };
  }
}

/** From the weakest. */
export async function projectFiles({ folders, cwd, env }: Site): Promise<SettingsFile[]> {
  const files = folders.flatMap((folder) =>
    ["settings.json", "settings.local.json"].map((name) =>
      readSettingsFile(
        { file: join(folder, ".claude", name), home: env.HOME, above: folder === cwd ? undefined : folder },
        "project",
      ),
    ),
  );
  return (await Promise.all(files)).flatMap((file) => file ?? []);
}

export function adoptRule(adopted: Adopted, text: unknown, action: RuleAction, origin: RuleOrigin): void {
  const item = `${action} ${oneLine(String(text), 100)}`;
  const { rules, problem, remark }: Translation =
    typeof text === "string" ? translateRule(text, action, origin) : { rules: [], problem: "it is not a rule" };
  adopted.rules.push(...rules);
  if (!problem) adopted.inForce(origin.file, remark ? `${item}, ${remark}` : item);
  else if (action === "allow" || problem.includes("no such tool")) adopted.skipped(origin.file, item, problem);
  else adopted.unkept(origin.file, item, problem);
}

export function adoptRestrictions(adopted: Adopted, settings: SettingsFile, actions: readonly RuleAction[]): void {
  const { file, broken, restrictions } = settings;
  if (broken) {
    const outcome = broken.isUnreadable
      ? "none of it is in force"
      : "only the restrictions that could be made out are in force";
    adopted.unkept(file, "the file", `${broken.why}, so ${outcome}`);
  }
  for (const { action, text, isMisplaced } of restrictions) {
    if (!actions.includes(action)) continue;
    if (isMisplaced && !broken)
      adopted.unkept(file, `${action} ${text}`, `it belongs in permissions.${action}, and holds as if it were there`);
    adoptRule(adopted, text, action, settings);
  }
}

/** A project's deny rules only tighten, so they hold without being asked for. */
export async function readDenials(site: Site): Promise<Reading> {
  const files = await projectFiles(site);
  return {
    needsTrust: [],
    async adoptInto(adopted) {
      for (const settings of files) adoptRestrictions(adopted, settings, ["deny"]);
    },
  };
}
