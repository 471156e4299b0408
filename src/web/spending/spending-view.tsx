import "./spending.css";
import { type ReactNode, useState } from "react";
import type { Data } from "../../protocol/responses.ts";
import { Page } from "../frame/page.tsx";
import {
  baseName,
  Callout,
  compact,
  Empty,
  Failed,
  Loading,
  money,
  percent,
  plural,
  Segmented,
  t,
  useLoad,
  visible,
} from "../kit/index.ts";
import { useServer } from "../link/server.ts";
import { Chart } from "./chart.tsx";
import { seriesOf, totalsOf } from "./series.ts";

function Report({ days, rows }: Data<"get_spending">): ReactNode {
  const [by, setBy] = useState<"model" | "cwd">("model");
  const [all, today] = [totalsOf(rows), totalsOf(rows.filter(({ day }) => day === days.at(-1)))];
  const series = seriesOf(rows, by);
  const nameOf = (name: string): string => visible(by === "cwd" ? baseName(name) : name);
  const title = all.cost ? t("Cost by day", "每日花费") : t("Tokens by day", "每日 token 用量");
  const figures = [
    [t("Total", "总计"), money(all.cost)],
    [t("Today", "今天"), money(today.cost)],
    ["Tokens", compact(all.tokens)],
    [t("From the cache", "缓存命中"), percent(all.cached)],
  ];
  return (
    <>
      <dl className="figures">
        {figures.map(([name, value]) => (
          <div key={name} className="ama-card">
            <dt className="ama-faint">{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <section className="spending ama-card">
        <header className="ama-row">
          <h2 className="ama-grow">{title}</h2>
          <Segmented
            label={t("Split by", "分组方式")}
            value={by}
            onChange={setBy}
            options={[
              ["model", t("Model", "模型")],
              ["cwd", t("Workspace", "工作区")],
            ]}
          />
        </header>
        <Chart label={title} days={days} series={series} measure={all.cost ? "cost" : "tokens"} nameOf={nameOf} />
        <table className="ama-table">
          <thead>
            <tr>
              <th>{by === "model" ? t("Model", "模型") : t("Workspace", "工作区")}</th>
              <th>{t("Requests", "请求数")}</th>
              <th>Tokens</th>
              <th>{t("Cached", "缓存")}</th>
              <th>{t("Cost", "花费")}</th>
            </tr>
          </thead>
          <tbody>
            {series.map(({ name, colour, requests, tokens, cached, cost, unpriced }) => (
              <tr key={name}>
                <th scope="row" title={visible(name)}>
                  <i className="swatch" style={{ background: colour }} />
                  {nameOf(name)}
                </th>
                <td>{requests}</td>
                <td>{compact(tokens)}</td>
                <td>{percent(cached)}</td>
                <td>{unpriced === requests ? t("Unknown", "未知") : money(cost)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      {all.unpriced > 0 && (
        <Callout>
          {t(
            `The cost leaves out ${plural(all.unpriced, "request", "")} to models whose price is unknown.`,
            `有 ${all.unpriced} 次请求的模型价格未知，未计入花费。`,
          )}
        </Callout>
      )}
    </>
  );
}

export function SpendingView(): ReactNode {
  const { client } = useServer();
  const [days, setDays] = useState("30");
  const { data, error, reload } = useLoad(days, () => client.request("get_spending", { days: Number(days) }));
  const periods = ["7", "30", "90"].map((each) => [each, t(`${each} days`, `${each} 天`)] as const);
  return (
    <Page
      title={t("Spending", "花费")}
      actions={<Segmented label={t("Period", "时间范围")} value={days} onChange={setDays} options={periods} />}
    >
      {!data ? (
        error ? (
          <Failed error={error} retry={reload} />
        ) : (
          <Loading />
        )
      ) : data.rows.length ? (
        <Report {...data} />
      ) : (
        <Empty icon="chart" title={t("Nothing was spent", "没有花费")}>
          {t(
            "Every request of this period would show here, also those from the terminal.",
            "此期间的所有请求都会显示在这里，包括来自终端的请求。",
          )}
        </Empty>
      )}
    </Page>
  );
}
