import { RequestError, type SessionConfigOption, type SessionModeState } from "@agentclientprotocol/sdk";
import { modelName } from "../model/messages.ts";
import { THINKING_LEVELS } from "../model/types.ts";
import { normalizeMode, PERMISSION_MODES } from "../permissions/modes.ts";
import { describeModel, MODE_MEANINGS, modelChoices } from "../runtime/commands/choices.ts";
import type { Runtime } from "../runtime/runtime.ts";

const MODES = PERMISSION_MODES.map((id) => ({ id, name: id, description: MODE_MEANINGS[id] }));

export const modesOf = ({ session }: Runtime): SessionModeState => ({
  currentModeId: session.permissions.mode,
  availableModes: MODES,
});

/** The mode, the model and its thinking level, as the editor's pickers. */
export function configOptionsOf(runtime: Runtime): SessionConfigOption[] {
  const { permissions, model, thinking } = runtime.session;
  const levels = [...new Set([...(model.thinkingLevels ?? THINKING_LEVELS), ...(thinking ? [thinking] : [])])];
  const options: SessionConfigOption[] = [
    {
      type: "select",
      id: "mode",
      name: "Mode",
      category: "mode",
      currentValue: permissions.mode,
      options: MODES.map(({ id, ...shown }) => ({ value: id, ...shown })),
    },
    {
      type: "select",
      id: "model",
      name: "Model",
      category: "model",
      currentValue: modelName(model),
      options: modelChoices(runtime).map((each) => ({
        value: modelName(each),
        name: modelName(each),
        description: describeModel(each),
      })),
    },
    {
      type: "select",
      id: "thinking",
      name: "Thinking",
      category: "thought_level",
      currentValue: thinking ?? "default",
      options: ["default", ...levels].map((value) => ({ value, name: value })),
    },
  ];
  return levels.length ? options : options.slice(0, -1);
}

export async function setOption(runtime: Runtime, id: string, value: string): Promise<void> {
  const { session } = runtime;
  const mode = PERMISSION_MODES.find((each) => each === normalizeMode(value));
  const level = THINKING_LEVELS.find((each) => each === value);
  if (id === "mode" && mode) return session.setMode(mode);
  if (id !== "model" && !(id === "thinking" && (level || value === "default")))
    throw RequestError.invalidParams(undefined, `"${id}" cannot be set to "${value}"`);
  if (id === "model") await runtime.setModel(value);
  else session.setThinking(level);
}
