import { Fragment, type ReactNode, useState } from "react";
import type { Card, CardButton } from "../../protocol/shapes.ts";
import { isRecord } from "../../system/records.ts";
import { Scroller } from "../frame/page.tsx";
import { Button, Callout, Loading, Output, visible } from "../kit/index.ts";
import { useCall, useLongTask } from "./card-hooks.ts";
import { LongTaskRow } from "./long-task-row.tsx";
import { translated } from "./translations.ts";

function PressButton({
  button,
  label,
  onAnswer,
}: {
  button: CardButton;
  label: string;
  onAnswer(text?: string): void;
}): ReactNode {
  const { run, busy } = useCall(button.tool);
  const press = async (): Promise<void> => onAnswer((await run(isRecord(button.input) ? button.input : {}))?.text);
  return (
    <Button busy={busy} onClick={press}>
      {label}
    </Button>
  );
}

/** What a module's `card()` gives, as a terminal shows it. */
export function DataCard({ card }: { card: Card }): ReactNode {
  const { runs, stop, stopping, stopFailed } = useLongTask();
  const [answer, setAnswer] = useState<string>();
  const say = (text: string): string => visible(translated(text, card.translations));
  const cells = (texts: string[], Cell: "th" | "td"): ReactNode =>
    [...texts.entries()].map(([place, text]) => <Cell key={place}>{say(text)}</Cell>);
  if (card.state === "loading") return <Loading />;
  const { text, error, fix, facts, table, buttons } = card;
  return (
    <div className="ama-stack">
      {error && <Callout tone="danger">{[error, fix].flatMap((each) => (each ? say(each) : [])).join("\n")}</Callout>}
      {text && <p className="module-text">{say(text)}</p>}
      {facts.length > 0 && (
        <dl className="ama-plan">
          {[...facts.entries()].map(([place, { label, value }]) => (
            <Fragment key={place}>
              <dt>{say(label)}</dt>
              <dd>{say(value)}</dd>
            </Fragment>
          ))}
        </dl>
      )}
      {table && table.rows.length > 0 && (
        <Scroller label={say(card.title)} className="module-table">
          <table className="ama-table">
            <thead>
              <tr>{cells(table.columns, "th")}</tr>
            </thead>
            <tbody>
              {[...table.rows.entries()].map(([place, row]) => (
                <tr key={place}>{cells(row, "td")}</tr>
              ))}
            </tbody>
          </table>
        </Scroller>
      )}
      {runs.map((run) => (
        <LongTaskRow
          key={run.id}
          run={run}
          stop={{
            onStop: () => stop(run.id),
            busy: stopping === run.id,
            failed: stopFailed?.id === run.id && stopFailed.message,
          }}
        />
      ))}
      {buttons.length > 0 && (
        <div className="module-buttons">
          {buttons.map((button) => (
            <PressButton key={button.id} button={button} label={say(button.label)} onAnswer={setAnswer} />
          ))}
        </div>
      )}
      {answer && <Output text={answer} />}
    </div>
  );
}
