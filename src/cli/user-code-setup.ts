// Imported for its effects, which so happen once, before the first of the user's files is loaded.
import { isatty } from "node:tty";
import { ENTRY_POINTS } from "./entry-points.ts";

// Standard output is for answers and protocols.
for (const level of ["log", "info", "debug"] as const) console[level] = console.warn;
for (const name of ["dir", "dirxml", "group", "groupCollapsed", "count", "trace"] as const)
  console[name] = (...values: unknown[]) => console.warn(...values);
console.table = (rows: object, columns?: string[]) => console.warn(Bun.inspect.table(rows, columns));
// On a terminal, the interface draws through it.
if (!isatty(1)) process.stdout.write = process.stderr.write.bind(process.stderr);

Bun.plugin({
  name: "ama-agent",
  setup(build) {
    for (const [name, load] of Object.entries(ENTRY_POINTS))
      build.module(name, () => ({ loader: "object", exports: { ...load() } }));
  },
});
