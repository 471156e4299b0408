import { messageOf, STRAY_ERROR_EVENTS } from "../system/errors.ts";

const MAX_REPORTED = 20;

/** Turns errors that nothing catches, which would end the process, into warnings. A failing timer is reported once. */
export function reportStrayErrors(warn: (message: string) => unknown): void {
  const reported = new Set<string>();
  const report = (error: unknown): void => {
    const place = error instanceof Error ? /^[ \t]+(at .*)/m.exec(error.stack ?? "")?.[1] : undefined;
    const message = `${messageOf(error)}${place ? ` (${place})` : ""}`;
    if (reported.has(message) || reported.size === MAX_REPORTED) return;
    reported.add(message);
    warn(`An error was not caught, probably in a host adapter or a module: ${message}`);
  };
  for (const event of STRAY_ERROR_EVENTS) process.on(event, report);
}
