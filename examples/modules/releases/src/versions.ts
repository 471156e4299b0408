/** What both halves know of the next release. */
export interface Standing {
  /** The latest tag that is a version, if there is one. */
  last?: string;
  commit: string;
  /** The subjects of the commits since, newest first. `count` may be more. */
  subjects: string[];
  count: number;
  hasUncommitted: boolean;
}

export const VERSION = "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?$";

export type Step = "major" | "minor" | "patch";

export function nextVersion(step: Step, last = "v0.0.0"): string {
  const [major = 0, minor = 0, patch = 0] = last.match(/\d+/g)?.map(Number) ?? [];
  const numbers = { major: [major + 1, 0, 0], minor: [major, minor + 1, 0], patch: [major, minor, patch + 1] }[step];
  return (last.startsWith("v") ? "v" : "") + numbers.join(".");
}
