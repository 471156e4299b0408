import { Fragment, type ReactNode } from "react";
import { visible } from "../kit/format.ts";

/** What a call would do, as labels and values. Characters that would hide or reorder text are shown. */
export const ApprovalPlan = ({ rows }: { rows: [label: string, value: ReactNode][] }): ReactNode => (
  <dl className="ama-plan">
    {[...rows.entries()].map(([place, [label, value]]) => (
      <Fragment key={place}>
        <dt>{label}</dt>
        <dd className="ama-mono">{typeof value === "string" ? visible(value) : value}</dd>
      </Fragment>
    ))}
  </dl>
);
