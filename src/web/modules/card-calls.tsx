import { createContext, type ReactNode, useEffect, useRef, useState } from "react";
import type { Fields } from "../../protocol/commands.ts";
import type { Data } from "../../protocol/responses.ts";
import { messageOf } from "../../system/errors.ts";
import { Button, createStore, Icon, Spinner, t, useStore, visible } from "../kit/index.ts";
import type { Answer, Arguments } from "./card-context.ts";
import { translated } from "./translations.ts";

/** A second click that was meant for the card's button must not confirm. */
const ARMING_MS = 400;

export type SendCall = (fields: Omit<Fields<"call_tool">, "cardId">) => Promise<Data<"call_tool">>;

type Bar = { key: string; facts: string[] } & (
  | { phase: "asking"; answer(yes: boolean): void }
  | { phase: "working" }
  | { phase: "failed"; error: string }
);

/** The calls that one card is making, each with its confirm bar. */
export class CardCalls {
  readonly bars = createStore<Bar[]>([]);
  /** While one is open, the card behind it cannot be reached. */
  readonly dialogs = createStore(0);
  /** How many calls were cancelled or have failed. */
  setbacks = 0;
  readonly #inProgress = new Map<string, Promise<Answer | undefined>>();

  /** A repeat joins the call in progress. */
  call(send: SendCall, tool: string, input: Arguments): Promise<Answer | undefined> {
    const key = JSON.stringify([tool, input]);
    const running =
      this.#inProgress.get(key) ??
      this.#make(key, (confirmed) => send({ tool, input, confirmed })).then((answer) => {
        this.#inProgress.delete(key);
        if (!answer) this.setbacks++;
        return answer;
      });
    this.#inProgress.set(key, running);
    return running;
  }

  /** Gives what to call when it has closed. */
  enterDialog(): () => void {
    this.dialogs.set(this.dialogs.get() + 1);
    return () => this.dialogs.set(this.dialogs.get() - 1);
  }

  dismiss(key: string): void {
    this.bars.set(this.bars.get().filter((bar) => bar.key !== key));
  }

  #show(bar: Bar): void {
    const bars = this.bars.get();
    const place = bars.findIndex(({ key }) => key === bar.key);
    this.bars.set(place < 0 ? [...bars, bar] : bars.with(place, bar));
  }

  async #make(key: string, send: (confirmed?: string[]) => Promise<Data<"call_tool">>): Promise<Answer | undefined> {
    let facts: string[] = [];
    for (const bar of this.bars.get()) {
      // The form has been changed since, so what the old bar asks about is no longer wanted.
      if (bar.phase === "asking") bar.answer(false);
      if (bar.phase === "failed") this.dismiss(bar.key);
    }
    try {
      let result = await send();
      // The facts may have changed while they were shown.
      while (result.outcome === "confirm") {
        const { facts: asked = [], translations } = result;
        facts = asked.map((fact) => translated(fact, translations));
        if (!(await new Promise((answer) => this.#show({ key, facts, phase: "asking", answer }))))
          return void this.dismiss(key);
        this.#show({ key, facts, phase: "working" });
        result = await send(asked);
      }
      if (result.outcome === "failed") throw new Error(result.text);
      this.dismiss(key);
      return { text: result.text ?? "", data: result.structured };
    } catch (error) {
      return void this.#show({ key, facts, phase: "failed", error: messageOf(error) });
    }
  }
}

export const CallsContext = createContext<CardCalls | undefined>(undefined);

function ConfirmBar({ bar, onDismiss }: { bar: Bar; onDismiss(): void }): ReactNode {
  const [question, ...facts] = bar.facts.map(visible);
  const element = useRef<HTMLFieldSetElement>(null);
  const [settled, setSettled] = useState<Bar>();
  useEffect(() => {
    const timer = setTimeout(setSettled, ARMING_MS, bar);
    return () => clearTimeout(timer);
  }, [bar]);
  useEffect(() => void (bar.phase === "asking" && element.current?.querySelector("button")?.focus()), [bar]);
  return (
    <fieldset
      ref={element}
      className="confirm-bar"
      data-tone={bar.phase === "failed" ? "danger" : "accent"}
      aria-label={question ?? t("The call failed", "调用失败")}
      onKeyDown={({ key }) => key === "Escape" && bar.phase === "asking" && bar.answer(false)}
    >
      {question && <strong>{question}</strong>}
      {bar.phase === "asking" && facts.length > 0 && <p className="confirm-facts">{facts.join("\n")}</p>}
      {bar.phase === "failed" && (
        <p className="confirm-facts" role="alert">
          <Icon name="alert" size={14} tone="danger" /> {visible(bar.error)}
        </p>
      )}
      <div className="ama-row">
        {bar.phase === "working" && (
          <span className="ama-row ama-grow" role="status">
            <Spinner size={14} /> {t("Working…", "正在执行…")}
          </span>
        )}
        {bar.phase === "failed" && (
          <Button small onClick={onDismiss}>
            {t("Dismiss", "关闭")}
          </Button>
        )}
        {bar.phase === "asking" && (
          <>
            <Button small onClick={() => bar.answer(false)}>
              {t("Cancel", "取消")}
            </Button>
            <Button small look="primary" disabled={settled !== bar} onClick={() => bar.answer(true)}>
              {t("Run", "执行")}
            </Button>
          </>
        )}
      </div>
    </fieldset>
  );
}

export const ConfirmBars = ({ calls }: { calls: CardCalls }): ReactNode =>
  useStore(calls.bars).map((bar) => <ConfirmBar key={bar.key} bar={bar} onDismiss={() => calls.dismiss(bar.key)} />);
