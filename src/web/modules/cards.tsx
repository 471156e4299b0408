import "./modules.css";
import type { ReactNode } from "react";
import { Menu, t, toastError } from "../kit/index.ts";
import { useServer } from "../link/server.ts";
import { BusyDot, ModuleCard } from "./module-card.tsx";
import { type Panel, useStartedTask } from "./panel.ts";

export function useArranging(cwd: string): (modules: string[]) => Promise<unknown> {
  const { act } = useServer();
  return (modules) => act("set_panel", { cwd, modules }).catch(toastError);
}

export function Cards({ panel }: { panel: Panel }): ReactNode {
  const arrange = useArranging(panel.cwd);
  const names = panel.cards.map(({ id }) => id);
  const menuOf = (name: string, place: number): ReactNode => {
    const others = names.toSpliced(place, 1);
    const moveTo = (target: number) => () => arrange(others.toSpliced(target, 0, name));
    return (
      <Menu
        label={t(`Actions for ${name}`, `${name} 的操作`)}
        items={[
          place > 0 && { label: t("Move earlier", "前移"), icon: "arrowUp", run: moveTo(place - 1) },
          place < others.length && { label: t("Move later", "后移"), icon: "arrowDown", run: moveTo(place + 1) },
          { label: t("Hide, with its tools", "隐藏（连同其工具）"), icon: "close", run: () => arrange(others) },
        ]}
      />
    );
  };
  return (
    <div className="modules">
      {panel.cards.map((card, place) => (
        <ModuleCard key={card.id} card={card} panel={panel} menu={menuOf(card.id, place)} />
      ))}
    </div>
  );
}

/** Marks a job that has started a module's task, for as long as that runs. */
export const StarterDot = ({ sessionId }: { sessionId: string }): ReactNode => useStartedTask(sessionId) && <BusyDot />;
