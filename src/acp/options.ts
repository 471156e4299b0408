import { RequestError, type SessionConfigOption, type SessionModeState } from "@agentclientprotocol/sdk";
import type { Client } from "../protocol/client.ts";
import { MODE_MEANINGS, normalizeMode, PERMISSION_MODES } from "../protocol/modes.ts";
import type { Data } from "../protocol/responses.ts";
import type { State } from "../protocol/shapes.ts";
import { THINKING_LEVELS } from "../protocol/vocabulary.ts";

const MODES = PERMISSION_MODES.map((id) => ({ id, name: id, description: MODE_MEANINGS[id] }));

export const modesOf = ({ mode }: State): SessionModeState => ({
  currentModeId: mode,
  availableModes: MODES,
});

/** The mode, the model and its thinking level, as the editor's pickers. */
export function configOptionsOf(state: State, known: Data<"get_models">["models"]): SessionConfigOption[] {
  const { mode, model, thinking, thinkingLevels } = state;
  const models = known.some((each) => each.model === model) ? known : [{ model, description: undefined }, ...known];
  const levels = [...new Set([...thinkingLevels, ...(thinking ? [thinking] : [])])];
  const options: SessionConfigOption[] = [
    {
      type: "select",
      id: "mode",
      name: "Mode",
      category: "mode",
      currentValue: mode,
      options: MODES.map(({ id, ...shown }) => ({ value: id, ...shown })),
    },
    {
      type: "select",
      id: "model",
      name: "Model",
      category: "model",
      currentValue: model,
      options: models.map(({ model: name, description }) => ({ value: name, name, description })),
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

export async function setOption(client: Client, id: string, value: string): Promise<State> {
  const mode = PERMISSION_MODES.find((each) => each === normalizeMode(value));
  const level = THINKING_LEVELS.find((each) => each === value);
  if (id === "mode" && mode) return client.request("set_mode", { mode });
  if (id !== "model" && !(id === "thinking" && (level || value === "default")))
    throw RequestError.invalidParams(undefined, `"${id}" cannot be set to "${value}"`);
  if (id === "model") return client.request("set_model", { model: value, duringRun: true });
  return client.request("set_thinking", { level, duringRun: true });
}
