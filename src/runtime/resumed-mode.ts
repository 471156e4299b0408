import { MODES_BY_STRICTNESS, type PermissionMode } from "../permissions/modes.ts";

/** With no flag to decide, a session goes on in the stricter of its own mode and the one that a new session would get. */
export function resumedMode(
  logged: string | undefined,
  otherwise: PermissionMode,
): { mode: PermissionMode; notice?: string } {
  const own = MODES_BY_STRICTNESS.find((mode) => mode === logged);
  if (!own || own === otherwise) return { mode: otherwise };
  const ownIsStricter = MODES_BY_STRICTNESS.indexOf(own) < MODES_BY_STRICTNESS.indexOf(otherwise);
  const [mode, dropped] = ownIsStricter ? [own, otherwise] : [otherwise, own];
  const what = ownIsStricter ? `goes on in it, and not in ${otherwise}` : `goes on in ${otherwise}`;
  return {
    mode,
    notice: `This session was in ${own} mode, and ${what}. For ${dropped}, pass --permission-mode ${dropped}.`,
  };
}
