// Addresses are fragments, so that the page works under any path of a proxy, which needs no rule for them.
import { createStore } from "../kit/index.ts";

const read = (): string[] => location.hash.replace(/^#\/?/, "").split("/");

/** The parts of the address. */
export const route = createStore(read());
addEventListener("hashchange", () => route.set(read()));

export const to = {
  jobs: "#/",
  newJob: "#/new",
  job: (id: string, ...more: (string | number)[]): string => ["#/jobs", id, ...more].join("/"),
  schedules: "#/schedules",
  newSchedule: "#/schedules/new",
  panels: "#/panels",
  panel: (cwd: string): string => `#/panels/${encodeURIComponent(cwd)}`,
  spending: "#/spending",
  settings: "#/settings",
};

export function go(address: string, { replace = false } = {}): void {
  if (replace) location.replace(address);
  else location.hash = address;
}
