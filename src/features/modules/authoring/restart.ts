import type { Manifest } from "../manifest.ts";

/** Why a change of manifest does not wholly reach a running session. Undefined when it does. */
export function restartReason(before: Manifest, after: Manifest): string | undefined {
  const changed = (before.ama.env?.libs ?? []).filter(({ name, version }) =>
    after.ama.env?.libs?.some((lib) => lib.name === name && lib.version !== version),
  );
  if (!changed.length) return undefined;
  const names = changed.map(({ name }) => name).join(", ");
  return `The manifest asks for another version of ${names}. Install it and restart ama: a running ama keeps a library that it has loaded.`;
}
