import { describeRequest, isUnfinished, type JobView } from "../../protocol/jobs.ts";
import { SHORT_ID_LENGTH } from "../../protocol/vocabulary.ts";
import { formatCost } from "../../protocol/wording.ts";
import type { ServerControl } from "../../server/control.ts";
import { namesIn } from "../../system/files.ts";
import { homeDir, isInside } from "../../system/paths.ts";
import { count, inert, oneLine } from "../../system/text.ts";
import type { Invocation } from "../command.ts";
import { table } from "../console.ts";

export const shortId = ({ sessionId }: Pick<JobView, "sessionId">): string => sessionId.slice(0, SHORT_ID_LENGTH);

function age(time: string): string {
  const minutes = Math.max(0, Math.floor((Date.now() - Date.parse(time)) / 60_000));
  return minutes < 1
    ? "now"
    : minutes < 60
      ? `${minutes}m`
      : minutes < 24 * 60
        ? `${Math.floor(minutes / 60)}h`
        : `${Math.floor(minutes / 1440)}d`;
}

/** What went wrong or is asked, and the command that deals with it. */
function detailsOf(job: JobView, host: string): string[] {
  const asked = job.requests.flatMap((request) =>
    request.type === "permission_request" && job.host
      ? [`asks: ${describeRequest(request)}`, `ama jobs approve ${shortId(job)} --request ${request.requestId}`]
      : [
          `asks: ${oneLine(describeRequest(request), 200)}`,
          job.host ? `ama attach ${shortId(job)}` : "in its terminal",
        ],
  );
  return [
    job.host && job.host !== host && isUnfinished(job) && `on ${job.host}`,
    job.error && oneLine(job.error, 300),
    job.retryAt && `tries again at ${new Date(job.retryAt).toLocaleString("sv")}`,
    ...asked,
    job.state === "interrupted" && `ama jobs resume ${shortId(job)}`,
  ].flatMap((line) => line || []);
}

export function listJobs({ args, env, console }: Invocation, jobs: JobView[], control: ServerControl): void {
  const { host, schedules } = control.places;
  const stranded = jobs.filter((job) => job.host === host && job.state === "interrupted" && !job.error).length;
  const hasSchedules = namesIn(schedules).some((name) => name.endsWith(".json"));
  const waiting = [stranded && count(stranded, "job"), hasSchedules && "your schedules"].filter(Boolean).join(" and ");
  if (args.has("json")) console.json(jobs);
  else if (!jobs.length) console.print('There are no jobs yet. Start one with: ama --detach "PROMPT"');
  else {
    const home = homeDir(env);
    const folder = (cwd: string): string =>
      home && home !== "/" && isInside(home, cwd) ? `~${cwd.slice(home.length)}` : cwd;
    const rows = jobs.map((job) =>
      [
        shortId(job),
        job.state,
        age(job.updatedAt),
        oneLine(job.name ?? job.title, 36),
        folder(job.cwd),
        job.costUsd === undefined ? "" : formatCost(job.costUsd),
        job.branch ?? "",
      ].map((cell) => oneLine(inert(cell), 200)),
    );
    const [heading, ...lines] = table([["ID", "STATE", "AGE", "NAME", "FOLDER", "COST", "BRANCH"], ...rows]).split(
      "\n",
    );
    const indent = " ".repeat(SHORT_ID_LENGTH + 2);
    console.print(
      [heading, ...jobs.flatMap((job, at) => [lines[at], ...detailsOf(job, host).map((line) => indent + line)])].join(
        "\n",
      ),
    );
  }
  if (waiting && !control.isRunning)
    console.note(`The server is not running, and nothing happens for ${waiting} until it is. Run: ama serve start`);
}
