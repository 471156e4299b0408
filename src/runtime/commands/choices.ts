import { modelName } from "../../model/messages.ts";
import { type ModelInfo, type ModelRef, THINKING_LEVELS } from "../../model/types.ts";
import { formatTokens } from "../../model/usage.ts";
import { normalizeMode, PERMISSION_MODES, type PermissionMode } from "../../permissions/modes.ts";
import { didYouMean } from "../../system/suggest.ts";
import type { Runtime } from "../runtime.ts";
import type { RuntimeCommand } from "../session-commands.ts";

export const MODE_MEANINGS: Record<PermissionMode, string> = {
  plan: "Reads and plans; changes nothing",
  default: "Asks before edits and commands",
  "auto-edit": "Edits the workspace freely; asks before commands",
  "full-auto": "Asks only about dangerous commands",
  "dont-ask": "Refuses whatever it would ask about",
  bypass: "Never asks, not even about dangerous commands",
};

function oneOf<T extends string>(values: readonly T[], given: string): T {
  const found = values.find((value) => value === given);
  if (found) return found;
  throw new Error(`"${given}" is not one of ${values.join(", ")}.${didYouMean(given, values)}`);
}

export function describeModel({ contextWindow, cost }: ModelInfo): string {
  const price = cost && `$${cost.input} in, $${cost.output} out`;
  return [contextWindow && `${formatTokens(contextWindow)} context`, price].filter(Boolean).join(" · ");
}

/** The models that can be used, the current one among them. */
export function modelChoices({ models, session }: Runtime): (ModelInfo & ModelRef)[] {
  const known = models.available().flatMap(({ id, models }) => models.map((each) => ({ ...each, provider: id })));
  return known.some((each) => modelName(each) === modelName(session.model)) ? known : [session.model, ...known];
}

export const chooseModel: RuntimeCommand = async (runtime, args, signal) => {
  const current = modelName(runtime.session.model);
  const options = modelChoices(runtime).map((each) => ({
    value: modelName(each),
    label: modelName(each),
    description: describeModel(each),
  }));
  const body = "Type `provider/id` for a model that is not listed. `/login` adds a provider.";
  const question = { title: "Model", body, options, current, freeText: true };
  const chosen = args || (await runtime.services.attendant.ask(question, signal));
  if (chosen) await runtime.setModel(chosen.trim());
  return { text: `The model is ${modelName(runtime.session.model)}.` };
};

export const chooseThinking: RuntimeCommand = async ({ session, services }, args, signal) => {
  const levels = session.model.thinkingLevels ?? THINKING_LEVELS;
  if (!levels.length) return { text: `${modelName(session.model)} does not think.` };
  const values = ["default", ...levels] as const;
  const options = values.map((value) => ({ value, label: value }));
  const chosen =
    args || (await services.attendant.ask({ title: "Thinking", options, current: session.thinking }, signal));
  if (chosen) {
    const level = oneOf(values, chosen.toLowerCase());
    session.setThinking(level === "default" ? undefined : level);
  }
  return { text: `Thinking is ${session.thinking ?? "at the model's default"}.` };
};

export const chooseMode: RuntimeCommand = async ({ session, services }, args, signal) => {
  const options = PERMISSION_MODES.map((value) => ({ value, label: value, description: MODE_MEANINGS[value] }));
  const question = { title: "Permission mode", options, current: session.permissions.mode };
  const chosen = args || (await services.attendant.ask(question, signal));
  if (chosen) session.setMode(oneOf(PERMISSION_MODES, normalizeMode(chosen)));
  const { mode } = session.permissions;
  return { text: `The mode is ${mode}. ${MODE_MEANINGS[mode]}.` };
};
