import { type ReactNode, useState } from "react";
import type { TaskView } from "../../protocol/shapes.ts";
import { isAgentWork, secondsOf } from "../../protocol/tasks.ts";
import {
  Button,
  Dialog,
  elapsed,
  Failed,
  Icon,
  Loading,
  Output,
  Spinner,
  t,
  toastError,
  useLoad,
  useNow,
  visible,
} from "../kit/index.ts";
import type { LiveJob } from "../link/live-job.ts";
import { lookOf } from "../modules/long-task-row.tsx";

function TaskOutput({ live, task }: { live: LiveJob; task: TaskView }): ReactNode {
  const second = Math.floor(useNow(1000) / 1000);
  const { data, error, reload } = useLoad(
    task.id,
    () => live.request("get_task_output", { taskId: task.id }),
    task.state === "running" && second,
  );
  if (!data) return error ? <Failed error={error} retry={reload} /> : <Loading />;
  return data.output.trim() ? (
    <Output text={data.output} />
  ) : (
    <p className="ama-faint">{t("It has printed nothing.", "暂无输出。")}</p>
  );
}

export function Tasks({ live, tasks }: { live: LiveJob; tasks: TaskView[] }): ReactNode {
  const [openId, setOpenId] = useState<string>();
  const open = tasks.find(({ id }) => id === openId);
  useNow(tasks.some(({ state }) => state === "running") ? 1000 : undefined);
  return (
    <>
      <ul>
        {tasks.toReversed().map((task) => {
          const [name, icon, tone] = lookOf(task.state);
          const label = visible(task.label);
          return (
            <li key={task.id} className="ama-row">
              <button type="button" className="task" onClick={() => setOpenId(task.id)}>
                {icon === "turning" ? <Spinner size={14} tone={tone} /> : <Icon name={icon} size={14} tone={tone} />}
                <span className="ama-truncate">{label}</span>
                <small>
                  {[isAgentWork(task) && t("Subagent", "子代理"), name, elapsed(secondsOf(task) * 1000)]
                    .filter(Boolean)
                    .join(" · ")}
                </small>
              </button>
              {task.state === "running" && (
                <Button
                  look="quiet"
                  small
                  icon="stop"
                  label={t(`Stop ${label}`, `停止 ${label}`)}
                  onClick={() => live.act("stop_task", { taskId: task.id }).catch(toastError)}
                />
              )}
            </li>
          );
        })}
      </ul>
      {open && (
        <Dialog title={visible(open.label)} onClose={() => setOpenId(undefined)}>
          <TaskOutput live={live} task={open} />
        </Dialog>
      )}
    </>
  );
}
