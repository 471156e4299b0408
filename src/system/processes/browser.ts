import type { Env } from "../paths.ts";

export function openBrowser(url: string, env: Env): void {
  const byPlatform: Record<string, string[]> = { darwin: ["open"], win32: ["rundll32", "url.dll,FileProtocolHandler"] };
  const desktop = env.DISPLAY || env.WAYLAND_DISPLAY ? ["xdg-open"] : undefined;
  const opener = env.BROWSER ? [env.BROWSER] : (byPlatform[process.platform] ?? desktop);
  try {
    // Not through the process runner: the browser is the user's, and has to outlive ama.
    if (opener) Bun.spawn([...opener, url], { env, stdio: ["ignore", "ignore", "ignore"], detached: true }).unref();
  } catch {
    // The address is shown as well.
  }
}
