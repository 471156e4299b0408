import type { ReactNode } from "react";
import { compact, dateTime, money } from "../kit/index.ts";
import { type Series, stepFor, totalsOf } from "./series.ts";

const DAYS_NAMED = 4;

/** A stack for each day. `nameOf` shortens a series' name. */
export function Chart({
  label,
  days,
  series,
  measure,
  nameOf,
}: {
  label: string;
  days: string[];
  series: Series[];
  measure: "cost" | "tokens";
  nameOf(name: string): string;
}): ReactNode {
  const shown = measure === "cost" ? money : compact;
  const stacks = days.map((day) => {
    const parts = series
      .map(({ name, colour, rows }) => ({
        name,
        colour,
        amount: totalsOf(rows.filter((row) => row.day === day))[measure],
      }))
      .filter(({ amount }) => amount > 0);
    return {
      day,
      date: dateTime(`${day}T12:00`, { month: "short", day: "numeric" }),
      parts,
      total: parts.reduce((sum, { amount }) => sum + amount, 0),
    };
  });
  const step = stepFor(Math.max(...stacks.map(({ total }) => total)));
  const every = Math.ceil(days.length / DAYS_NAMED);
  return (
    <div className="chart">
      <div className="chart-scale" aria-hidden="true">
        {[4, 3, 2, 1, 0].map((line) => (
          <span key={line}>
            {measure === "cost"
              ? `$${(step * line).toFixed(step < 0.01 ? 4 : step % 1 ? 2 : 0)}`
              : compact(step * line)}
          </span>
        ))}
      </div>
      <ol className="chart-days" aria-label={label}>
        {stacks.map(({ day, date, parts, total }, place) => (
          <li key={day} tabIndex={total ? 0 : undefined} data-late={place >= days.length / 2 || undefined}>
            <div className="chart-stack" style={{ height: `${(total / step / 4) * 100}%` }}>
              {parts.map(({ name, colour, amount }) => (
                <i key={name} style={{ background: colour, flexGrow: (amount / total) * 100 }} />
              ))}
            </div>
            <div className="chart-tip">
              <p>
                <b className="ama-grow">{date}</b> <b>{shown(total)}</b>
              </p>
              {parts.map(({ name, colour, amount }) => (
                <p key={name}>
                  <i className="swatch" style={{ background: colour }} />
                  <span className="ama-grow ama-truncate">{nameOf(name)}</span> {shown(amount)}
                </p>
              ))}
            </div>
            {(days.length - 1 - place) % every === Math.floor(every / 2) && (
              <span className="chart-date" aria-hidden="true">
                {date}
              </span>
            )}
          </li>
        ))}
      </ol>
    </div>
  );
}
