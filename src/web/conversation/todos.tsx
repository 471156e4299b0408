import type { ReactNode } from "react";
import type { TodoItem } from "../../protocol/todos.ts";
import { inert } from "../../system/text.ts";
import { Icon, t } from "../kit/index.ts";

export function Todos({ todos }: { todos: TodoItem[] }): ReactNode {
  const looks = {
    pending: ["circle", undefined, t("To do: ", "待办：")],
    in_progress: ["half", "accent", t("In progress: ", "进行中：")],
    completed: ["done", "success", t("Done: ", "已完成：")],
  } as const;
  return (
    <ol className="todos">
      {[...todos.entries()].map(([place, { content, status }]) => {
        const [icon, tone, said] = looks[status];
        return (
          <li key={place} data-status={status}>
            <Icon name={icon} tone={tone} size={14} />
            <span className="ama-unseen">{said}</span>
            {inert(content)}
          </li>
        );
      })}
    </ol>
  );
}
