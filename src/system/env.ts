import type { Env } from "./paths.ts";

/** The variables that ama itself reads, and reads in capitals. */
const IN_CAPITALS =
  /^(?:PATH|PATHEXT|HOME|TERM|LANG|EDITOR|VISUAL|BROWSER|TMPDIR|(?:AMA|GIT|LC|OTEL|XDG)_\w+|\w+_(?:API_KEY|BASE_URL|PROXY))$/;
const OTHER_SPELLINGS = ["ComSpec", "npm_config_registry"];

function asRead(name: string): string {
  const capitals = name.toUpperCase();
  return IN_CAPITALS.test(capitals) ? capitals : (OTHER_SPELLINGS.find((it) => it.toUpperCase() === capitals) ?? name);
}

/** A copy of an environment. Windows finds `Path` when asked for `PATH`, and a plain copy would not. */
export function copyEnv(env: Env, platform: string = process.platform): Record<string, string | undefined> {
  if (platform !== "win32") return { ...env };
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [asRead(name), value]));
}
