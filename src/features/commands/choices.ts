import type { ModelInfo } from "../../model/types.ts";
import { modelName } from "../../protocol/content.ts";
import { MODE_MEANINGS, normalizeMode, PERMISSION_MODES } from "../../protocol/modes.ts";
import type { ModelRef } from "../../protocol/shapes.ts";
import { THINKING_LEVELS } from "../../protocol/vocabulary.ts";
import { formatTokens } from "../../protocol/wording.ts";
import { didYouMean } from "../../system/suggest.ts";
import type { ConversationContext } from "../feature.ts";
import type { ConversationCommand } from "./command.ts";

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
export function modelChoices({ models, session }: ConversationContext): (ModelInfo & ModelRef)[] {
  const known = models.available().flatMap(({ id, models }) => models.map((each) => ({ ...each, provider: id })));
  return known.some((each) => modelName(each) === modelName(session.model)) ? known : [session.model, ...known];
}

export const chooseModel: ConversationCommand = async (conversation, args, signal) => {
  const current = modelName(conversation.session.model);
  const options = modelChoices(conversation).map((each) => ({
    value: modelName(each),
    label: modelName(each),
    description: describeModel(each),
  }));
  const body = "Type `provider/id` for a model that is not listed. `/login` adds a provider.";
  const question = { title: "Model", body, options, current, freeText: true };
  const chosen = args || (await conversation.services.attendant.ask(question, signal));
  if (chosen) await conversation.setModel(chosen.trim());
  return { text: `The model is ${modelName(conversation.session.model)}.` };
};

export const chooseThinking: ConversationCommand = async ({ session, services }, args, signal) => {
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

export const chooseMode: ConversationCommand = async ({ session, services }, args, signal) => {
  const options = PERMISSION_MODES.map((value) => ({ value, label: value, description: MODE_MEANINGS[value] }));
  const question = { title: "Permission mode", options, current: session.permissions.mode };
  const chosen = args || (await services.attendant.ask(question, signal));
  if (chosen) session.setMode(oneOf(PERMISSION_MODES, normalizeMode(chosen)));
  const { mode } = session.permissions;
  return { text: `The mode is ${mode}. ${MODE_MEANINGS[mode]}.` };
};
