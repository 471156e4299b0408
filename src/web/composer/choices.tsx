import type { ReactNode } from "react";
import type { State } from "../../protocol/shapes.ts";
import { modeMeaning, modeOptions } from "../jobs/modes.ts";
import { Select, t, toastError, useLoad } from "../kit/index.ts";
import type { LiveJob } from "../link/live-job.ts";

/** The mode, the model and how hard it thinks. Each can be changed during a run. */
export function Choices({ live, state }: { live: LiveJob; state: State }): ReactNode {
  const known = useLoad("models", () => live.request("get_models"), state.model).data?.models ?? [];
  const models = [...new Set([...known.map(({ model }) => model), state.model])];
  const idOf = (model: string): string => model.slice(model.indexOf("/") + 1);
  const nameOf = (model: string): string =>
    models.filter((other) => idOf(other) === idOf(model)).length > 1 ? model : idOf(model);
  return (
    <div className="composer-choices">
      <Select
        quiet
        aria-label={t("Mode", "模式")}
        title={modeMeaning(state.mode)}
        value={state.mode}
        options={modeOptions()}
        onChange={(mode) => live.act("set_mode", { mode }).catch(toastError)}
      />
      <Select
        quiet
        aria-label={t("Model", "模型")}
        title={state.model}
        value={state.model}
        options={models.map((model) => [model, nameOf(model)] as const)}
        onChange={(model) => live.act("set_model", { model, duringRun: true }).catch(toastError)}
      />
      {state.thinkingLevels.length > 0 && (
        <Select
          quiet
          aria-label={t("Thinking level", "思考强度")}
          value={state.thinking ?? ""}
          options={[
            ["", t("Default thinking", "默认思考")] as const,
            ...state.thinkingLevels.map((level) => [level, t(`Thinking: ${level}`, `思考：${level}`)] as const),
          ]}
          onChange={(level) =>
            live.act("set_thinking", { level: level || undefined, duringRun: true }).catch(toastError)
          }
        />
      )}
    </div>
  );
}
