import { makersId, PROVIDERS } from "../../../model/providers.ts";
import type { ModelRef } from "../../../protocol/shapes.ts";
import type { Env } from "../../../system/paths.ts";

const FAMILY = /^(sonnet|opus|haiku|fable)(?:plan)?$/;
const SWITCHES = { bedrock: "BEDROCK", mantle: "MANTLE", vertex: "VERTEX", foundry: "FOUNDRY" };

/** The cloud that Claude Code's variables choose. */
export const chosenCloud = (env: Env): string | undefined =>
  Object.entries(SWITCHES).find(([, name]) => /^(?:1|true|yes|on)$/i.test(env[`CLAUDE_CODE_USE_${name}`] ?? ""))?.[0];

/** `provider/id` for an alias or an id. */
export function modelOn(provider: string, written: string, env: Env): string {
  const name = written.replace(/\[\w+\]$/, "");
  const family = FAMILY.exec(name.toLowerCase().replace(/^(?:default|best)$/, "sonnet"))?.[1];
  const pinned = family && env[`ANTHROPIC_DEFAULT_${family.toUpperCase()}_MODEL`];
  const listed = [...(PROVIDERS[provider]?.models ?? []), ...(PROVIDERS.anthropic?.models ?? [])];
  const known = listed.find(({ id }) => (family ? id.includes(`claude-${family}`) : makersId(id) === name));
  return `${provider}/${pinned || (known?.id ?? name)}`;
}

/** A subagent's model is of its parent's provider. Under one that does not serve Claude by these names, it is the parent's. */
export const modelUnder =
  (written: string, env: Env) =>
  ({ provider, id }: ModelRef): string | undefined =>
    provider === "anthropic" || Object.hasOwn(SWITCHES, provider) || id.startsWith("claude-")
      ? modelOn(provider, written, env)
      : undefined;
