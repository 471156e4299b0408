import { writeFileSafely } from "../../system/files.ts";
import { updateUserConfig } from "../config.ts";
import type { Dirs } from "../dirs.ts";
import type { OtherAgent } from "../setup.ts";
import { AGENT_TITLES, type FoundSetup, toldMarker } from "./finding.ts";

export function markAsTold(setups: readonly FoundSetup[], { data }: Dirs): void {
  try {
    for (const setup of setups) if (data) writeFileSafely(toldMarker(data, setup), "");
  } catch {
    // The user is then told again.
  }
}

/** Those of one agent, and the way to have them read. */
export function describeUnused([first, ...more]: readonly FoundSetup[]): string {
  if (!first) return "";
  const folders = [first, ...more].map(({ folder }) => folder).join(", ");
  return `${AGENT_TITLES[first.agent]}'s setup is here (${folders}), and is not in use. To use it, pass --use-setup ${first.agent}, or set "useSetup" in config.json.`;
}

/** Asks about each agent in turn, and gives those that the user wants. */
export async function offer(
  found: readonly FoundSetup[],
  configured: readonly OtherAgent[],
  dirs: Dirs,
  ask: (found: FoundSetup[]) => Promise<boolean>,
): Promise<OtherAgent[]> {
  const wanted: OtherAgent[] = [];
  for (const [agent, setups] of Map.groupBy(found, (setup) => setup.agent)) {
    if (!(await ask(setups))) markAsTold(setups, dirs);
    else wanted.push(agent);
  }
  // Where it cannot be saved, it holds this time and is asked again.
  if (wanted.length)
    await updateUserConfig(dirs, [{ path: ["useSetup"], value: [...configured, ...wanted] }]).catch(() => {});
  return wanted;
}
