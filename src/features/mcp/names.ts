import { shortHash } from "../../system/hash.ts";

const MAX_NAME_CHARS = 64;
const MAX_SERVER_CHARS = 32;
const HASH_CHARS = 6;

const hashed = (safe: string, original: string, room: number): string =>
  `${safe.slice(0, room - HASH_CHARS - 1)}_${shortHash(original).slice(-HASH_CHARS)}`;

/** `mcp__server__`. Two underscores never stand inside the server's part, so a rule for one server names no other. */
export function serverPrefix(server: string): string {
  const safe = server.replace(/[^a-zA-Z0-9-]+/g, "_").replace(/^_|_$/g, "");
  return `mcp__${safe && safe.length <= MAX_SERVER_CHARS ? safe : hashed(safe || "server", server, MAX_SERVER_CHARS)}__`;
}

/** `mcp__server__tool`, in the letters and the length that every provider accepts. It is the same at every start. */
export function toMcpToolName(server: string, tool: string): string {
  const name = serverPrefix(server) + tool.replace(/[^\w-]/g, "_");
  return name.length > MAX_NAME_CHARS ? hashed(name, tool, MAX_NAME_CHARS) : name;
}

/** A name for each of a server's tools. Of those that would share one, a tool that needed no change keeps it. */
export function distinctNames(server: string, tools: readonly string[]): Map<string, string> {
  const sharing = Map.groupBy(new Set(tools), (tool) => toMcpToolName(server, tool));
  const keeps = (tool: string, name: string): boolean => name === serverPrefix(server) + tool;
  return new Map(
    [...sharing].flatMap(([name, originals]) =>
      originals.map((tool): [string, string] => [
        tool,
        originals.length === 1 || keeps(tool, name) ? name : hashed(name, tool, MAX_NAME_CHARS),
      ]),
    ),
  );
}
