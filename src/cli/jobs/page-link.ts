import { hostname } from "node:os";
import type { Data } from "../../protocol/responses.ts";
import { openBrowser } from "../../system/processes/browser.ts";
import type { Invocation } from "../command.ts";

/** Prints a one-use link and, without `--print`, opens it. The code is in the part that no browser sends. */
export function offerLink({ args, console, env }: Invocation, page: Data<"open_page">, sessionId?: string): void {
  const linkAt = (base: string): string =>
    `${base.replace(/\/$/, "")}/#/sign-in/${page.code}${sessionId ? `/${sessionId}` : ""}`;
  const reachedAs = (host: string): string => page.url.replace(/(?<=\/\/)(?:0\.0\.0\.0|\[::\])(?=:|$)/, host);
  console.print(linkAt(page.publicUrl ?? reachedAs(hostname())));
  if (args.has("print")) return;
  const { port } = new URL(page.url);
  console.note("The link signs one browser in, within ten minutes.");
  if (env.SSH_CONNECTION && !page.publicUrl)
    console.note(`To reach it from your own machine, run there: ssh -N -L ${port}:127.0.0.1:${port} THIS-HOST`);
  openBrowser(linkAt(reachedAs("127.0.0.1")), env);
}
