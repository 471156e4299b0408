import {
  ago,
  Badge,
  Button,
  Callout,
  dateTime,
  elapsed,
  Loading,
  LongTaskRow,
  t,
  useCall,
  useLongTask,
  useNow,
  useQuery,
} from "ama-agent/client";
import styles from "./client.module.css";
import { DECLARED_TOOLS } from "./declared-tools.ts";
import { MAX_HISTORY, type Overview, type PastRun } from "./history.ts";

const FAILURES_SHOWN = 8;

const verdictOf = ({ passed, failed }: PastRun) =>
  passed ? t("Passed", "通过") : failed ? t(`${failed} failed`, `${failed} 项失败`) : t("Failed", "失败");

/** A bar for each run, as tall as it took. */
function Chart({ history }: { history: PastRun[] }) {
  const longest = Math.max(0.1, ...history.map(({ seconds }) => seconds));
  const passed = history.filter((run) => run.passed).length;
  const summary = t(`${passed} of the last ${history.length} passed`, `最近 ${history.length} 次中通过 ${passed} 次`);
  return (
    <figure>
      <div
        className={styles.chart}
        role="img"
        aria-label={summary}
        style={{ gridTemplateColumns: `repeat(${Math.max(MAX_HISTORY / 2, history.length)}, 1fr)` }}
      >
        {history.map((run) => (
          <span
            key={run.endedAt}
            className={run.passed ? styles.passed : styles.failed}
            style={{ height: `${(run.seconds / longest) * 100}%` }}
            title={`${verdictOf(run)} · ${elapsed(run.seconds * 1000)} · ${dateTime(run.endedAt)}`}
          />
        ))}
      </div>
      <figcaption className="ama-row ama-faint">
        <span className="ama-grow">{summary}</span>
        {t("Longest: ", "最长：") + elapsed(longest * 1000)}
      </figcaption>
    </figure>
  );
}

export function Card() {
  const { data, error } = useQuery<Overview>(DECLARED_TOOLS.result.name);
  const tests = useCall(DECLARED_TOOLS.run.name);
  const { runs, stop, stopping, stopFailed } = useLongTask();
  const now = useNow();
  if (error)
    return (
      <Callout tone="danger">{`${error}\n${t("Without a known test command, set TEST_COMMAND.", "若没有已知的测试命令，请设置 TEST_COMMAND。")}`}</Callout>
    );
  if (!data) return <Loading />;
  const { command, failures, history } = data;
  const last = history.at(-1);
  const more = failures.length - FAILURES_SHOWN;
  // A run that has ended is in the chart, unless it was cut short.
  const shown = runs.filter(
    (run) => run.state === "running" || (run === runs[0] && run.startedAt > Date.parse(last?.endedAt ?? "0")),
  );
  return (
    <div className="ama-stack">
      <div className="ama-row">
        {last && <Badge tone={last.passed ? "success" : "danger"}>{verdictOf(last)}</Badge>}
        <span className="ama-grow ama-faint">{last ? ago(last.endedAt, now) : t("No run yet", "尚未运行")}</span>
        <Button small icon="play" busy={tests.busy} onClick={() => tests.run({ confirm: true, wait: false })}>
          {t("Run the tests", "运行测试")}
        </Button>
      </div>
      {last ? <Chart history={history} /> : <code>{command}</code>}
      {failures.length > 0 && (
        <ul className={styles.failures}>
          {failures.slice(0, FAILURES_SHOWN).map((name) => (
            <li key={name} className="ama-mono">
              {name}
            </li>
          ))}
          {more > 0 && <li>{t(`and ${more} more`, `还有 ${more} 项`)}</li>}
        </ul>
      )}
      {shown.map((run) => (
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
    </div>
  );
}
