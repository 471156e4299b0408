import { matchesWildcard } from "../system/wildcard.ts";

/** In any letter case, with wildcards. `mcp__server` names all of that server's tools. */
export function namesTool(pattern: string, toolName: string): boolean {
  const [wanted, name] = [pattern.toLowerCase(), toolName.toLowerCase()];
  return matchesWildcard(wanted, name) || (/^mcp__(?!.*__)/.test(wanted) && name.startsWith(`${wanted}__`));
}
