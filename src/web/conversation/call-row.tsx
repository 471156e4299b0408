import { type ReactNode, useMemo, useState } from "react";
import { USER_SHELL } from "../../protocol/vocabulary.ts";
import {
  Callout,
  Code,
  Diff,
  DiffStat,
  elapsed,
  Icon,
  Markdown,
  Output,
  parseDiff,
  Spinner,
  t,
  visible,
} from "../kit/index.ts";
import { type Call, iconOf, type Outcome, outcomeOf, pathIn, sourceOf, subjectOf } from "./call-facts.ts";
import { Todos } from "./todos.tsx";

const DIFF_LINES = 16;
const WORTH_TIMING_MS = 1000;
/** What is longer is cut in a narrow row. */
const SHORT_SUBJECT = 60;
/** No SVG, which is a document. */
const PICTURE = /^image\/(?:png|jpeg|gif|webp)$/;

function Stat({ diff }: { diff: string }): ReactNode {
  const kinds = useMemo(() => Object.groupBy(parseDiff(diff), ({ kind }) => kind), [diff]);
  return <DiffStat added={kinds.added?.length ?? 0} removed={kinds.removed?.length ?? 0} />;
}

function Body({
  call,
  outcome: { text, diff, diagnostics, todos },
  withInput,
}: {
  call: Call;
  outcome: Outcome;
  withInput: boolean;
}): ReactNode {
  if (todos) return <Todos todos={todos} />;
  if (diff)
    return (
      <>
        <div className="call-diff">
          <Diff text={diff} path={pathIn(call.input)} fold={DIFF_LINES} />
        </div>
        {diagnostics && (
          <Callout tone={diagnostics.errors ? "warning" : "neutral"}>
            <p className="call-diagnostics">{visible(diagnostics.lines.join("\n"))}</p>
          </Callout>
        )}
      </>
    );
  const pictures = call.end?.result.content.flatMap((block) =>
    block.type === "image" && PICTURE.test(block.mimeType) ? `data:${block.mimeType};base64,${block.data}` : [],
  );
  return (
    <>
      {withInput && <Code {...sourceOf(call.input, call.toolName)} />}
      {text.trim() && (call.category === "agent" && call.end ? <Markdown text={text} /> : <Output text={text} />)}
      {[...new Set(pictures)].map((source) => (
        <img key={source} src={source} alt={t("What the call gave", "调用返回的图片")} />
      ))}
    </>
  );
}

export function CallRow({ call, cwd, isAsking }: { call: Call; cwd: string; isAsking: boolean }): ReactNode {
  const { toolName, label, category, parentToolCallId, end } = call;
  const outcome = outcomeOf(call);
  const subject = subjectOf(call, cwd);
  const [chosen, setChosen] = useState<boolean>();
  const isWorthSeeing = Boolean(
    outcome.diff || (outcome.text.trim() && (!end || end.isError || toolName === USER_SHELL)),
  );
  const isOpen = chosen ?? (isWorthSeeing && !parentToolCallId);
  const rowSaysAll =
    subject.length <= SHORT_SUBJECT &&
    Boolean(category && /read|search|command|fetch/.test(category)) &&
    outcome.text.trim() !== "";
  return (
    <div className="call" data-nested={parentToolCallId ? "" : undefined}>
      <button type="button" className="step" aria-expanded={isOpen} onClick={() => setChosen(!isOpen)}>
        {end || isAsking ? (
          <Icon name={iconOf(category)} size={14} tone={isAsking ? "warning" : end?.isError ? "danger" : undefined} />
        ) : (
          <Spinner size={14} tone="accent" />
        )}
        <b>{visible(label ?? toolName)}</b>
        <span className={`ama-truncate ${category === "agent" || category === "question" ? "" : "ama-mono"}`}>
          {subject}
        </span>
        {outcome.diff && <Stat diff={outcome.diff} />}
        {isAsking && <small data-tone="warning">{t("waits for you", "等待你处理")}</small>}
        {outcome.summary && (
          <small data-tone={end?.isError ? "danger" : outcome.diagnostics && "warning"}>{outcome.summary}</small>
        )}
        {end && end.durationMs >= WORTH_TIMING_MS && <small>{elapsed(end.durationMs)}</small>}
        <Icon name="right" size={14} className="step-arrow" />
      </button>
      {isOpen && (
        <div className="call-body">
          <Body call={call} outcome={outcome} withInput={chosen === true && !rowSaysAll} />
        </div>
      )}
    </div>
  );
}
