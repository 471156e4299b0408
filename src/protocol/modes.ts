export const PERMISSION_MODES = ["plan", "default", "auto-edit", "full-auto", "dont-ask", "bypass"] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

/** From the mode that lets least run to the one that lets most. */
export const MODES_BY_STRICTNESS: readonly PermissionMode[] = [
  "plan",
  "dont-ask",
  "default",
  "auto-edit",
  "full-auto",
  "bypass",
];

const OTHER_SPELLINGS: ReadonlyMap<string, PermissionMode> = new Map([
  ["acceptedits", "auto-edit"],
  ["dontask", "dont-ask"],
  ["bypasspermissions", "bypass"],
]);

/** The usual spelling of a mode. Anything that is no mode comes back in lower case. */
export function normalizeMode(text: string): string {
  const lower = text.toLowerCase();
  return OTHER_SPELLINGS.get(lower) ?? lower;
}

export const MODE_MEANINGS: Record<PermissionMode, string> = {
  plan: "Reads and plans; changes nothing",
  default: "Asks before edits and commands",
  "auto-edit": "Edits the workspace freely; asks before commands",
  "full-auto": "Asks only about dangerous commands",
  "dont-ask": "Refuses whatever it would ask about",
  bypass: "Never asks, not even about dangerous commands",
};
