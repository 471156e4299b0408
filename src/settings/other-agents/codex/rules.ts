// Codex's rules files are Starlark programs. Only calls with literal arguments can be read without running one.
import type { Rule, RuleAction } from "../../../permissions/rules.ts";
import { escapeWildcard } from "../../../system/wildcard.ts";

type Literal = string | Literal[];

interface Call {
  name: string;
  fields: Record<string, Literal>;
}

const TOKEN = /#.*|r?"""[\s\S]*?"""|r?"(?:[^"\\\n]|\\.)*"|r?'(?:[^'\\\n]|\\.)*'|\w+|\S/g;
const ACTIONS: Readonly<Record<string, RuleAction>> = { allow: "allow", prompt: "ask", forbidden: "deny" };
const MAX_ALTERNATIVES = 1000;
const MAX_NESTING = 8;

class NotPlain extends Error {}

class Reader {
  readonly #tokens: string[];
  at = 0;

  constructor(source: string) {
    this.#tokens = (source.match(TOKEN) ?? []).filter((token) => !token.startsWith("#"));
  }

  get next(): string | undefined {
    return this.#tokens[this.at];
  }

  call(): Call {
    const name = this.#take(/^\w+$/);
    const fields: Call["fields"] = {};
    this.#take(/^\($/);
    this.#items(")", (index) => {
      const isNamed = this.#tokens[this.at + 1] === "=";
      const key = isNamed ? this.#take(/^\w+$/) : (["pattern", "decision"][index] ?? "");
      if (isNamed) this.at++;
      fields[key] = this.#literal(0);
    });
    return { name, fields };
  }

  #take(wanted: RegExp): string {
    const token = this.#tokens[this.at++] ?? "";
    if (!wanted.test(token)) throw new NotPlain();
    return token;
  }

  #items(end: string, read: (index: number) => void): void {
    for (let index = 0; this.next !== end; index++) {
      read(index);
      if (this.next !== end) this.#take(/^,$/);
    }
    this.at++;
  }

  #literal(depth: number): Literal {
    if (this.next === "[" && depth < MAX_NESTING) {
      const list: Literal[] = [];
      this.at++;
      this.#items("]", () => list.push(this.#literal(depth + 1)));
      return list;
    }
    const [, raw, , text = ""] = /^(r?)("""|"|')([\s\S]*)\2$/.exec(this.#take(/^r?["'][\s\S]+$/)) ?? [];
    if (raw) return text;
    if (/\\[^\\"'nt]/.test(text.replaceAll("\\\\", ""))) throw new NotPlain();
    return text.replace(/\\(.)/g, (_all, letter: string) => ({ n: "\n", t: "\t" })[letter] ?? letter);
  }
}

function rulesOf({ name, fields }: Call, source: string): Rule[] {
  const { pattern, decision = "allow", host } = fields;
  const action = name === "network_rule" && decision === "deny" ? "deny" : ACTIONS[String(decision)];
  if (name === "host_executable") return [];
  if (name === "network_rule" && typeof host === "string" && action)
    return action === "allow"
      ? []
      : [{ action, tool: "web_fetch", pattern: host, text: `network_rule(${host})`, source, foreign: {} }];
  if (name !== "prefix_rule" || !action || !Array.isArray(pattern) || !pattern.length) throw new NotPlain();
  const choices = pattern.map((word) => [word].flat().map(String));
  if (choices.reduce((product, each) => product * each.length, 1) > MAX_ALTERNATIVES) throw new NotPlain();
  const text = `prefix_rule(${choices.map((each) => each.join("|")).join(" ")})`;
  const base = { action, tool: "bash", text, source };
  if (action === "allow") {
    const starts = (words: string[]): boolean => choices.every((each, index) => each.includes(words[index] ?? "\0"));
    return [
      {
        ...base,
        pattern: text,
        foreign: { covers: (need) => need.kind === "command" && !need.settings.length && starts(need.words) },
      },
    ];
  }
  const prefixes = choices.reduce(
    (all, each) => all.flatMap((start) => each.map((word) => `${start}${escapeWildcard(word)} `)),
    [""],
  );
  return prefixes.map((prefix) => ({ ...base, pattern: `${prefix}*`, foreign: {} }));
}

/** Of a file that is a program, the restrictions that stand in it plainly are still given. */
export function readRules(text: string, source: string): { rules: Rule[]; isProgram: boolean } {
  const reader = new Reader(text);
  const rules: Rule[] = [];
  let isProgram = false;
  while (reader.next !== undefined) {
    const { at } = reader;
    try {
      rules.push(...rulesOf(reader.call(), source));
    } catch (error) {
      if (!(error instanceof NotPlain)) throw error;
      isProgram = true;
      reader.at = at + 1;
    }
  }
  return { rules: isProgram ? rules.filter(({ action }) => action !== "allow") : rules, isProgram };
}
