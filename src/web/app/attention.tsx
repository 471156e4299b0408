import { type ReactNode, useEffect, useState } from "react";
import type { JobView } from "../../protocol/jobs.ts";
import { pageTitle } from "../frame/page.tsx";
import { isAtWork, needsYou, stateName, titleOf } from "../jobs/job-state.tsx";
import { savedStore, useStore } from "../kit/index.ts";
import { go, to } from "../link/routes.ts";
import { useServer } from "../link/server.ts";

export const wantsNotifications = savedStore("notifications", true);

const standingOf = ({ state, requests }: JobView): string =>
  [state, ...requests.map(({ requestId }) => requestId)].join();
const isWatching = (): boolean => !document.hidden && document.hasFocus();

function notify(job: JobView): void {
  if (!wantsNotifications.get() || globalThis.Notification?.permission !== "granted") return;
  try {
    // With one tag, several tabs give one notification.
    const shown = new Notification(titleOf(job), { body: stateName(job), tag: `${job.sessionId} ${standingOf(job)}` });
    shown.onclick = () => {
      focus();
      go(to.job(job.sessionId));
    };
  } catch {
    // Chrome on Android shows them only for a service worker.
  }
}

/** Tells of jobs that have begun to wait or have ended: in the title, to a screen reader, and by a notification. */
export function Attention(): ReactNode {
  const server = useServer();
  const [{ jobs = [] }, title] = [useStore(server.list), useStore(pageTitle)];
  const [said, setSaid] = useState("");
  const [unseen, setUnseen] = useState<JobView>();

  useEffect(() => {
    let known = server.list.get().jobs;
    return server.list.subscribe(() => {
      const { jobs: now } = server.list.get();
      const newest = Math.max(0, ...(known ?? []).map(({ updatedAt }) => Date.parse(updatedAt)));
      for (const job of (known && now) || []) {
        const before = known?.find(({ sessionId }) => sessionId === job.sessionId);
        const isNews = before ? standingOf(before) !== standingOf(job) : Date.parse(job.updatedAt) > newest;
        if (!isNews || (isAtWork(job) && !needsYou(job))) continue;
        setSaid(`${titleOf(job)}: ${stateName(job)}`);
        if (isWatching()) continue;
        if (!needsYou(job)) setUnseen(job);
        notify(job);
      }
      known = now ?? known;
    });
  }, [server]);

  useEffect(() => {
    const seen = (): void => setUnseen(undefined);
    addEventListener("focus", seen);
    return () => removeEventListener("focus", seen);
  }, []);

  const waiting = jobs.filter(needsYou).length;
  const whole = `${waiting ? `(${waiting}) ` : ""}${unseen ? `${stateName(unseen)}: ${titleOf(unseen)}` : title} · ama`;
  useEffect(() => {
    document.title = whole;
  }, [whole]);

  return (
    <p className="ama-unseen" role="status">
      {said}
    </p>
  );
}
