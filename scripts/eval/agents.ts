import { existsSync, realpathSync, renameSync } from "node:fs";
import { join } from "node:path";
import { build } from "../build.ts";
import type { Files } from "./box.ts";
import type { Endpoint } from "./endpoint.ts";
import { type Bounds, PLACEHOLDER_KEY } from "./relay.ts";
import { installedAround, type Toolchain } from "./toolchains.ts";

export interface Agent {
  name: "ama" | "pi";
  program: string;
  /** Changes when the program does. */
  fingerprint: string;
  toolchain: Toolchain;
  env: Record<string, string>;
  /** Its session logs, as a shell pattern. */
  logs: string;
  /** How long past the time bound it may take to end by itself. */
  graceSeconds: number;
  homeFiles(relayUrl: string, endpoint: Endpoint, bounds: Bounds): Files;
  command(prompt: string, endpoint: Endpoint, bounds: Bounds): string[];
}

/** The model that a log is continued with. */
export const SCRIPTED_MODEL = "scripted/m";

const provider = (baseUrl: string, { api }: Endpoint) => ({ api, baseUrl, apiKey: PLACEHOLDER_KEY });
const hashOf = async (path: string) => Bun.SHA256.hash(await Bun.file(path).bytes(), "hex");

/** No two builds are the same, so the binary stays with its results, and a resumed evaluation uses it again. */
async function binaryIn(folder: string): Promise<string> {
  const path = join(folder, "ama");
  if (!existsSync(path)) {
    await build(`${path}-new`);
    renameSync(`${path}-new`, path);
  }
  return path;
}

async function ama(resultsFolder: string): Promise<Agent> {
  const program = realpathSync(process.env.AMA_BIN ?? (await binaryIn(resultsFolder)));
  return {
    name: "ama",
    program,
    fingerprint: await hashOf(program),
    toolchain: { folders: [program] },
    env: {},
    logs: "~/.local/share/ama/sessions/*/*.jsonl",
    graceSeconds: 15,
    homeFiles(url, endpoint, bounds) {
      const { id, contextWindow, cacheTtlMs, thinkingLevels, images, temperature, forcedToolChoice } = endpoint;
      const described = { id, contextWindow, cacheTtlMs, thinkingLevels, images, temperature, forcedToolChoice };
      // Behind the relay, ama would take Anthropic for a host that imitates it.
      const byHost = new URL(endpoint.baseUrl).hostname === "api.anthropic.com" && { authHeader: "bearer" };
      const model = { ...described, maxOutputTokens: bounds.outputTokens, compat: { ...byHost, ...endpoint.compat } };
      const providers = { relay: { ...provider(url, endpoint), models: [model] }, scripted: { baseUrl: url } };
      return { ".config/ama/config.json": JSON.stringify({ version: 1, providers }) };
    },
    command: (prompt, { id }, { turns, seconds }) => [
      ...[program, "-p", prompt, "--model", `relay/${id}`, "--permission-mode", "full-auto"],
      ...["--output-format", "json", "--max-turns", `${turns}`, "--max-time", `${seconds}`],
    ],
  };
}

async function pi(): Promise<Agent> {
  const { PEER_PI, PEER_NODE } = process.env;
  if (!PEER_PI || !PEER_NODE)
    throw new Error("pi is not installed. Run: scripts/bench/install-peers.sh DIR pi && . DIR/env.sh");
  const [program, node] = [realpathSync(PEER_PI), realpathSync(PEER_NODE)];
  const installed = /^.*?\/node_modules(?=\/)/.exec(program)?.[0] ?? program;
  return {
    name: "pi",
    program,
    fingerprint: Bun.spawnSync([node, program, "--version"], { env: PI_ENV }).stdout.toString().trim(),
    // Its Node stays off PATH, so that the tasks run on the same one for every agent.
    toolchain: { folders: [installed, ...installedAround(node).folders] },
    env: PI_ENV,
    logs: "~/.pi/agent/sessions/*/*.jsonl",
    graceSeconds: 0,
    homeFiles(url, endpoint, bounds) {
      const { id, contextWindow, thinkingLevels } = endpoint;
      const model = { id, contextWindow, maxTokens: bounds.outputTokens, reasoning: Boolean(thinkingLevels?.length) };
      // It would tell from the address that a host lacks these.
      const compat =
        endpoint.api === "openai-completions" ? { supportsStore: false, supportsDeveloperRole: false } : {};
      const providers = { relay: { ...provider(url, endpoint), compat, models: [model] } };
      return { ".pi/agent/models.json": JSON.stringify({ providers }) };
    },
    command: (prompt, { id }) => [node, program, "--model", `relay/${id}`, "-p", prompt],
  };
}

const PI_ENV = { PI_OFFLINE: "1", PI_TELEMETRY: "0", PI_SKIP_VERSION_CHECK: "1" };

export const AGENTS: Record<string, (resultsFolder: string) => Promise<Agent>> = { ama, pi };
