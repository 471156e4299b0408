import "./page.css";
import { type ComponentProps, type ReactNode, useEffect } from "react";
import { createStore, LinkButton, t } from "../kit/index.ts";

/** The title of the view that is open. */
export const pageTitle = createStore("");

interface PageProps {
  title: string;
  /** Where its back button leads. */
  back?: string;
  /** What stands after the title, and at the end of its bar. */
  status?: ReactNode;
  actions?: ReactNode;
  /** A column in the middle that scrolls, or all the room for a view that lays itself out. */
  width?: "narrow" | "wide" | "own";
  children: ReactNode;
}

export function Page({ title, back, status, actions, width = "wide", children }: PageProps): ReactNode {
  useEffect(() => pageTitle.set(title), [title]);
  return (
    <>
      <header className="page-bar">
        {back && <LinkButton look="quiet" small icon="left" label={t("Back", "返回")} href={back} />}
        <h1 className="ama-truncate">{title}</h1>
        {status}
        <span className="ama-grow" />
        {actions}
      </header>
      {width === "own" ? (
        children
      ) : (
        <Scroller label={title} className="page-body">
          <div className="page-column ama-stack" data-width={width}>
            {children}
          </div>
        </Scroller>
      )}
    </>
  );
}

/** A part that scrolls, also for someone who has only a keyboard. */
export function Scroller({ label, ...rest }: { label: string } & ComponentProps<"section">): ReactNode {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: Safari lets no key scroll what cannot take the focus.
  return <section aria-label={label} tabIndex={0} {...rest} />;
}
