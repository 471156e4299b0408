import { memo, type ReactNode } from "react";
import type { JobView } from "../../protocol/jobs.ts";
import type { State, View } from "../../protocol/shapes.ts";
import { SHORT_ID_LENGTH } from "../../protocol/vocabulary.ts";
import { inert } from "../../system/text.ts";
import { Todos } from "../conversation/todos.tsx";
import { CopyButton, compact, elapsed, Meter, money, percent, t, visible } from "../kit/index.ts";
import type { LiveJob } from "../link/live-job.ts";
import { Tasks } from "./tasks.tsx";

const NEARLY_FULL = 0.85;

const Section = ({ title, note, children }: { title: string; note?: string; children: ReactNode }): ReactNode => (
  <section>
    <h2 className="page-heading">
      {title} <span>{note}</span>
    </h2>
    {children}
  </section>
);

function Fact({ name, share, children }: { name: string; share?: number; children: ReactNode }): ReactNode {
  return (
    <div className="fact">
      <dt>{name}</dt>
      <dd>{children}</dd>
      {share !== undefined && (
        <dd className="fact-meter">
          <Meter share={share} tone={share > NEARLY_FULL ? "warning" : "accent"} />
        </dd>
      )}
    </div>
  );
}

function Usage({ state: { usage, costUsd, contextTokens, contextWindow, limits } }: { state: State }): ReactNode {
  const about = usage.estimated ? "~" : "";
  return (
    <dl>
      <Fact name={t("Cost", "花费")} share={limits.maxCostUsd && (costUsd ?? 0) / limits.maxCostUsd}>
        {costUsd === undefined ? t("Unknown", "未知") : about + money(costUsd)}
        {limits.maxCostUsd && ` / ${money(limits.maxCostUsd)}`}
      </Fact>
      <Fact name={t("Context", "上下文")} share={contextTokens / contextWindow}>
        {compact(contextTokens)} / {compact(contextWindow)}
      </Fact>
      <Fact name={t("From the cache", "缓存命中")}>{percent(usage.cacheReadTokens / (usage.inputTokens || 1))}</Fact>
      <Fact name={t("Tokens in", "输入 token")}>{about + compact(usage.inputTokens)}</Fact>
      <Fact name={t("Tokens out", "输出 token")}>{about + compact(usage.outputTokens)}</Fact>
      {limits.maxTurns && <Fact name={t("Turn limit", "轮数上限")}>{limits.maxTurns}</Fact>}
      {limits.maxTimeMs && <Fact name={t("Time limit", "时间上限")}>{elapsed(limits.maxTimeMs)}</Fact>}
    </dl>
  );
}

/** What stands beside a conversation. */
export const Details = memo(
  ({
    job,
    live,
    state,
    todos = [],
    tasks,
    status,
  }: { job: JobView; live: LiveJob } & Pick<View, "state" | "todos" | "tasks" | "status">): ReactNode => {
    const attach = `ama attach ${job.sessionId.slice(0, SHORT_ID_LENGTH)}`;
    return (
      <>
        {todos.length > 0 && (
          <Section
            title={t("To do", "待办")}
            note={`${todos.filter((todo) => todo.status === "completed").length}/${todos.length}`}
          >
            <Todos todos={todos} />
          </Section>
        )}
        {tasks.length > 0 && (
          <Section title={t("In the background", "后台任务")}>
            <Tasks live={live} tasks={tasks} />
          </Section>
        )}
        {state && (
          <Section title={t("Usage", "用量")}>
            <Usage state={state} />
            {Object.entries(status).map(([key, text]) => (
              <p key={key} className="ama-faint">
                {inert(text)}
              </p>
            ))}
          </Section>
        )}
        <Section title={t("Location", "位置")}>
          <dl>
            <Fact name={t("Folder", "文件夹")}>{visible(job.cwd)}</Fact>
            {job.branch && <Fact name={t("Branch", "分支")}>{visible(job.branch)}</Fact>}
            {job.host && <Fact name={t("Machine", "主机")}>{job.host}</Fact>}
          </dl>
          <p className="job-attach ama-row">
            <code className="ama-grow">{attach}</code>
            <CopyButton text={attach} />
          </p>
        </Section>
      </>
    );
  },
);
