import "./conversation.css";
import type { ReactNode } from "react";
import { Composer } from "../composer/composer.tsx";
import { Spinner, t } from "../kit/index.ts";
import type { LiveJob, Shown } from "../link/live-job.ts";
import { Requests } from "../requests/requests.tsx";
import { Transcript } from "./transcript.tsx";

const Opening = (): ReactNode => (
  <p className="composer composer-opening ama-row ama-faint" role="status">
    <Spinner size={14} />
    {t("Opening the job…", "正在打开任务…")}
  </p>
);

/** `readOnly` stands in the editor's place, for a job that nothing can be sent to. `children` stand above it. */
export function Conversation({
  live,
  shown,
  readOnly,
  children,
}: {
  live: LiveJob;
  shown: Shown;
  readOnly: ReactNode;
  children: ReactNode;
}): ReactNode {
  const { state, commands, requests } = shown.view;
  return (
    <div className="conversation">
      <Transcript live={live} shown={shown} />
      <div className="conversation-dock">
        {children}
        <Requests live={live} requests={requests} />
        {readOnly || (state ? <Composer live={live} state={state} commands={commands} /> : <Opening />)}
      </div>
    </div>
  );
}
