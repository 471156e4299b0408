import { userInfo } from "node:os";
import { isAbsolute, join } from "node:path";
import { readTextFile } from "../system/files.ts";
import type { Env } from "../system/paths.ts";
import { homeDir } from "../system/paths.ts";
import { amaCommand } from "../system/processes/executable.ts";
import { handedOn } from "./environments.ts";
import type { Places } from "./places.ts";

const UNIT = "ama.service";
const START_MS = 10_000;
const LABEL = "dev.ama.serve";
/** No key is among these: a job brings its own. */
const PASSED_ON = /^(?:PATH|HOME|LANG|TZ|XDG_STATE_HOME|(?:https?|all|no)_proxy)$/i;

export interface Service {
  file: string;
  text: string;
  /** What has the system start it, now and at every boot. */
  enable: string[][];
  start: string[];
}

const unitWord = (text: string): string => JSON.stringify(text).replaceAll("%", "%%");

function systemdUnit(argv: string[], env: Record<string, string>): string {
  return `[Unit]
Description=ama's jobs and schedules
StartLimitIntervalSec=0

[Service]
ExecStart=${argv.map((word) => (/^[\w/.=:-]+$/.test(word) ? word : unitWord(word).replaceAll("$", "$$$$"))).join(" ")}
${Object.entries(env)
  .map(([name, value]) => `Environment=${unitWord(`${name}=${value}`)}`)
  .join("\n")}
Restart=on-failure
RestartSec=10
# A command that runs out of memory ends alone, and running commands get their time when the server stops.
OOMPolicy=continue
KillMode=mixed
TimeoutStopSec=60

[Install]
WantedBy=default.target
`;
}

function launchAgent(argv: string[], env: Record<string, string>, log: string): string {
  const text = (value: string): string => `<string>${Bun.escapeHTML(value)}</string>`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>${text(LABEL)}
  <key>ProgramArguments</key><array>${argv.map(text).join("")}</array>
  <key>EnvironmentVariables</key><dict>${Object.entries(env)
    .map(([name, value]) => `<key>${name}</key>${text(value)}`)
    .join("")}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ExitTimeOut</key><integer>60</integer>
  <key>StandardErrorPath</key>${text(log)}
</dict>
</plist>
`;
}

/** The systemd user unit, or the launchd agent, that runs this data folder's server. */
export function serviceFor(
  places: Places,
  own: Env,
  listen: string | undefined,
  platform: string = process.platform,
): Service {
  const home = homeDir(own);
  if (!home || (platform !== "linux" && platform !== "darwin"))
    throw new Error("A service needs a home folder, and systemd or launchd.");
  const argv = [...amaCommand(), "serve", ...(listen ? ["--listen", listen] : [])];
  const passed = Object.entries(handedOn(own)).filter(([name]) => PASSED_ON.test(name));
  const env = { ...Object.fromEntries(passed), AMA_CONFIG_DIR: places.dirs.config, AMA_DATA_DIR: places.dirs.data };
  if (platform === "darwin") {
    const file = join(home, "Library/LaunchAgents", `${LABEL}.plist`);
    return {
      file,
      text: launchAgent(argv, env, places.log),
      enable: [["launchctl", "bootstrap", `gui/${userInfo().uid}`, file]],
      start: ["launchctl", "kickstart", `gui/${userInfo().uid}/${LABEL}`],
    };
  }
  const config = own.XDG_CONFIG_HOME && isAbsolute(own.XDG_CONFIG_HOME) ? own.XDG_CONFIG_HOME : join(home, ".config");
  const systemctl = (...words: string[]): string[] => ["systemctl", "--user", ...words];
  return {
    file: join(config, "systemd/user", UNIT),
    text: systemdUnit(argv, env),
    enable: [systemctl("daemon-reload"), systemctl("enable", "--now", UNIT)],
    start: systemctl("start", UNIT),
  };
}

/** Has the system start the server, if a service is installed for this program and data folder, and listens as asked. */
export async function startAsService(places: Places, env: Env, listen: string | undefined): Promise<boolean> {
  try {
    const { file, start } = serviceFor(places, env, listen);
    const words = (readTextFile(file) ?? "").split(/[\s"<>=]+/);
    const wanted = [...amaCommand(), places.dirs.data].flatMap((word) => word.split(/\s+/));
    // A service that names no port opens the page's last one.
    const ports = words.includes("--listen") ? words : [listen && places.readPageListen()];
    const listensThere = !listen || ports.some((word) => word === listen || `127.0.0.1:${word}` === listen);
    if (!listensThere || !wanted.every((word) => words.includes(word))) return false;
    return (await Bun.spawn(start, { env, stdio: ["ignore", "ignore", "ignore"], timeout: START_MS }).exited) === 0;
  } catch {
    return false;
  }
}
