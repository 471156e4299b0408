import type { ActionId, Keybindings } from "../../tui/keybindings.ts";
import type { Theme } from "../../tui/theme.ts";

/** What every part of the screen draws with. A change of theme alters the one object that they all hold. */
export interface Look {
  theme: Theme;
  keybindings: Keybindings;
}

const SHORT_NAMES: Readonly<Record<string, string>> = { escape: "esc", pagedown: "pgdn", pageup: "pgup" };

/** The key to name in a hint. */
export function keyName({ keybindings }: Look, action: ActionId): string {
  const [key = "(no key)"] = keybindings.keysFor(action);
  return SHORT_NAMES[key] ?? key;
}

/** Parts with dots between them, on as many rows as they need. */
export function flow(parts: readonly string[], width: number, { theme }: Look): string[] {
  const rows: string[] = [];
  for (const part of parts.filter(Boolean)) {
    const joined = `${rows.at(-1)} ${theme.border("·")} ${part}`;
    if (rows.length && Bun.stringWidth(joined) <= width) rows[rows.length - 1] = joined;
    else rows.push(part);
  }
  return rows;
}
