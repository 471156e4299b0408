import { type ReactNode, useEffect, useEffectEvent, useId, useState } from "react";
import type { Card } from "../../protocol/shapes.ts";
import { Button, Callout, Loading, t, useStore, visible } from "../kit/index.ts";
import { useServer } from "../link/server.ts";
import { CallsContext, CardCalls, ConfirmBars, type SendCall } from "./card-calls.tsx";
import { type CardAccess, CardContext } from "./card-context.ts";
import { DataCard } from "./data-card.tsx";
import { ClientBoundary, useClient, useStrayErrors } from "./loading.ts";
import type { Panel } from "./panel.ts";
import { translated } from "./translations.ts";

/** Tells the server how a client has failed, for whoever builds it. */
export function useErrorReport(cardId: string): (build: string, message: string) => void {
  const { client } = useServer();
  return (build, message) => client.tell("report_card_error", { cardId, build, message });
}

const Failure = ({ error, label, onPress }: { error: string; label: string; onPress(): void }): ReactNode => (
  <Callout
    tone="danger"
    action={
      <Button small onClick={onPress}>
        {label}
      </Button>
    }
  >
    {`${t("This module's own card has failed.", "此模块的卡片出错了。")}\n${visible(error)}`}
  </Callout>
);

function Body({ card, panel }: { card: Card; panel: Panel }): ReactNode {
  const [attempt, setAttempt] = useState(0);
  const loaded = useClient(card, panel.files, attempt);
  const report = useErrorReport(card.id);
  const onLoaded = useEffectEvent((now: typeof loaded) => void (now && "error" in now && report(now.build, now.error)));
  useEffect(() => onLoaded(loaded), [loaded]);
  const [stray, setStray] = useState<{ build: string; error: string }>();
  useStrayErrors(card, (build, error) => {
    setStray({ build, error });
    report(build, error);
  });
  const fallback = (error: string): ReactNode => (
    <div className="ama-stack">
      <Failure error={error} label={t("Try again", "重试")} onPress={() => setAttempt(attempt + 1)} />
      <DataCard card={card} />
    </div>
  );
  if (!card.client) return <DataCard card={card} />;
  if (!loaded) return <Loading />;
  if ("error" in loaded) return fallback(loaded.error);
  return (
    <ClientBoundary
      key={`${loaded.build} ${attempt}`}
      fallback={fallback}
      onError={(error) => report(loaded.build, error)}
    >
      {stray?.build === loaded.build && (
        <Failure error={stray.error} label={t("Dismiss", "关闭")} onPress={() => setStray(undefined)} />
      )}
      <loaded.client.Card workspace={panel.cwd} />
    </ClientBoundary>
  );
}

/** The frame is ama's: the title, the menu and the confirm bars. */
export function ModuleCard({ card, panel, menu }: { card: Card; panel: Panel; menu: ReactNode }): ReactNode {
  const titleId = useId();
  const [calls] = useState(() => new CardCalls());
  const isInDialog = useStore(calls.dialogs) > 0;
  const server = useServer();
  const say = (text: string): string => translated(text, card.translations);
  const send: SendCall = (fields) => panel.call({ cardId: card.id, ...fields });
  const access: CardAccess = {
    // A query that was cut off with the connection runs again when that is back.
    revision: `${card.client?.revision} ${useStore(server.status)}`,
    runs: card.tasks.map((task) => ({ ...task, label: say(task.label), detail: task.detail && say(task.detail) })),
    async query(tool, input) {
      const { outcome, text = "", structured } = await send({ tool, input, readOnly: true });
      if (outcome !== "done") throw new Error(text);
      return { text, data: structured };
    },
    call: (tool, input) => calls.call(send, tool, input),
    stop: (taskId) => server.act("stop_panel_task", { cwd: panel.cwd, taskId }),
  };
  return (
    <section className="ama-card module" data-module={card.id} aria-labelledby={titleId}>
      <header className="ama-row">
        <h2 id={titleId} className="ama-truncate">
          {visible(say(card.title))}
        </h2>
        {card.tasks.some(({ state }) => state === "running") && <BusyDot />}
        <span className="ama-grow" />
        {menu}
      </header>
      <div className="module-body">
        <CardContext value={access}>
          <CallsContext value={calls}>
            <Body card={card} panel={panel} />
          </CallsContext>
        </CardContext>
      </div>
      {!isInDialog && <ConfirmBars calls={calls} />}
    </section>
  );
}

export const BusyDot = (): ReactNode => (
  <span className="busy-dot" role="img" aria-label={t("A module's task is running", "有模块任务正在运行")} />
);
