// The coordinator's policy, and how a worker lays it under its own.
import { join, relative } from "node:path";
import { hookSources } from "../features/command-hooks/feature.ts";
import { mcpSources } from "../features/mcp/feature.ts";
import { Permissions } from "../permissions/permissions.ts";
import { describeRule, parseRule, type Rule } from "../permissions/rules.ts";
import { namesTool } from "../permissions/tool-names.ts";
import type { PermissionMode } from "../protocol/modes.ts";
import { LOCKED_DOWN_TOOLS } from "../protocol/vocabulary.ts";
import { sandboxChoice } from "../settings/policy.ts";
import type { Overrides, Settings } from "../settings/settings.ts";
import { AmaError, EXIT } from "../system/errors.ts";
import type { Terms } from "./messages.ts";

const SOURCE = "the workflow's run";

export function termsOf(
  settings: Settings,
  mode: PermissionMode,
  repository: string,
  warn: (message: string) => void,
): Terms {
  const { config, overrides, trusted } = settings;
  // Another agent's rule means what no text of ama's can say. The denials that are committed, each worker reads for itself.
  const [own, foreign] = [
    settings.rules.filter((rule) => !rule.foreign),
    settings.rules.filter((rule) => rule.foreign),
  ];
  const lost = foreign.find(
    ({ action, source }) =>
      action === "ask" || (action === "deny" && source !== join(settings.cwd, ".claude", "settings.json")),
  );
  if (lost)
    throw new AmaError(EXIT.usage, `Workers cannot be given ${describeRule(lost)}. Write it as a rule of ama's.`);
  const staying = [
    ...[...hookSources(settings), ...mcpSources(settings)].flatMap(({ file }) =>
      relative(repository, file).startsWith("..") ? file : [],
    ),
    ...new Set(settings.adopted?.hooks.map(({ file }) => `the hooks of ${file}`)),
    ...(overrides.addedDirs?.length ? ["--add-dir"] : []),
    ...((overrides.host ?? overrides.profile?.host) ? ["the host adapter"] : []),
  ];
  if (staying.length) warn(`Not in force on the workers, which have their own: ${staying.join(", ")}.`);
  const preset = overrides.preset ?? config.tools?.preset;
  return {
    mode,
    rules: own.map(({ action, text, folder }) => ({
      action,
      text,
      folder: folder && relative(repository, folder).replace(/^\.\..*/, ""),
    })),
    repository,
    trusted,
    sandbox: sandboxChoice(settings) !== undefined,
    lockedDown: overrides.lockedDown ?? false,
    tools: overrides.tools,
    preset: preset === "minimal" || preset === "codemode" ? preset : undefined,
    codemode: overrides.codemode,
    model: overrides.model ?? config.defaultModel,
    fallbackModel: overrides.fallbackModel,
    thinking: overrides.thinking ?? config.thinking,
    systemPrompt: overrides.systemPrompt,
    appendedPrompt: overrides.appendedPrompt,
    maxCostUsd: overrides.limits?.maxCostUsd,
  };
}

/** The worker's flags, with all that the terms may choose or take away. */
export function overridesUnder(own: Overrides, terms: Terms): Overrides {
  const ownTools = own.tools ?? (own.lockedDown ? LOCKED_DOWN_TOOLS : undefined);
  const isOffered = (name: string): boolean =>
    !name.includes("*") && (ownTools ?? []).some((each) => namesTool(each, name));
  const tools = ownTools ? (terms.tools?.filter(isOffered) ?? [...ownTools]) : terms.tools;
  return {
    ...own,
    model: terms.model ?? own.model,
    fallbackModel: terms.fallbackModel ?? own.fallbackModel,
    thinking: terms.thinking ?? own.thinking,
    systemPrompt: terms.systemPrompt ?? own.systemPrompt,
    appendedPrompt: [own.appendedPrompt, terms.appendedPrompt].filter(Boolean).join("\n\n") || undefined,
    // Every copy is a folder that nobody has recorded an answer for.
    trust: own.trust === true && terms.trusted,
    sandbox: own.sandbox || terms.sandbox || undefined,
    lockedDown: own.lockedDown || terms.lockedDown || undefined,
    tools,
    preset: own.preset ?? terms.preset,
    codemode: own.codemode ?? terms.codemode,
    // So that a model with no price is refused. The amount is kept in the server.
    limits: { maxCostUsd: terms.maxCostUsd && Number.MAX_VALUE },
  };
}

/** Adds the terms' restrictions to a worker's policy, and gives the policy that has to allow each call as well. */
export function narrow(
  own: Permissions,
  terms: Terms,
  { top, cwd }: { top: string; cwd: string },
  settings: Settings,
): Permissions {
  const rules = terms.rules.map(({ action, text, folder }): Rule => {
    const rule = parseRule(text.replaceAll(`${terms.repository}/`, `${top}/`), action, SOURCE);
    return folder === undefined ? rule : { ...rule, folder: join(top, folder) };
  });
  own.rules = [...own.rules, ...rules.filter(({ action }) => action !== "allow")];
  if (terms.mode === "plan") own.mode = "plan";
  const theirs = new Permissions({ mode: terms.mode, cwd, env: settings.env, rules });
  if (terms.sandbox) theirs.confinement = own.confinement;
  return theirs;
}
