import {
  type Assignment,
  type Command,
  forEachChild,
  type ParsedScript,
  parse,
  type Redirection,
  type SyntaxNode,
} from "unbash";
import { type Need, UNKNOWN } from "../needs.ts";
import { Findings, PastLimit, type ShellSite } from "./findings.ts";
import type { ScriptWalker } from "./program.ts";
import { runCommand } from "./programs.ts";
import { type Arg, isKnown, literal, Scope, UNKNOWN_ARG } from "./scope.ts";
import { hidesCode, isHarmlessSetting } from "./variables.ts";
import { Expander } from "./words.ts";

/** The `bash` tool takes no longer command. */
const MAX_SCRIPT_CHARS = 128 * 1024;
/** How many rounds of `for` loops, counting those around it, are judged one by one. */
const MAX_UNROLLED = 200;

/** Goes through a script in the order in which it would run. Each visit gives what the node prints, if that is known. */
class Walker implements ScriptWalker {
  readonly findings: Findings;
  readonly jumps: Scope[] = [];
  readonly #words: Expander;
  /** Every definition of each function, since which one counts may depend on a condition. */
  readonly #functions = new Map<string, Map<SyntaxNode, string>>();
  readonly #calling = new Set<string>();
  #rounds = 1;
  /** What the positions of the nodes in hand refer to. */
  #text = "";

  constructor(findings: Findings) {
    this.findings = findings;
    this.#words = new Expander(findings, (script, scope) => this.#script(script, scope.copy(), "$(…)"));
  }

  source(text: string, scope: Scope): Arg | undefined {
    if (text.length > MAX_SCRIPT_CHARS) throw new PastLimit("is longer than 128 KiB");
    this.findings.spend(text.length / 100);
    // Bash joins such lines before it reads `$(`, and the parser does not.
    if (/[$<>(]\\\n/.test(text))
      this.findings.opaque(text, "breaks a line inside an operator, which is not understood");
    return this.#script({ ...parse(text), source: text }, scope, text);
  }

  hasFunction(name: string): boolean {
    return this.#functions.has(name);
  }

  callFunction(name: string, scope: Scope): void {
    if (this.#calling.has(name)) {
      this.findings.command([literal(name)]).danger = "calls itself, and may never stop";
      return;
    }
    const outerText = this.#text;
    this.#calling.add(name);
    for (const [body, text] of [...(this.#functions.get(name) ?? [])]) {
      this.#text = text;
      this.#maybe(scope, (inner) => {
        for (const key of inner.variables.keys()) if (/^\d/.test(key)) inner.variables.delete(key);
        this.#visit(body, inner);
      });
    }
    this.#calling.delete(name);
    this.#text = outerText;
  }

  #script(script: ParsedScript | undefined, scope: Scope, shown: string): Arg | undefined {
    const problem = script ? script.errors?.[0]?.message : "it is nested too deeply";
    if (problem) this.findings.opaque(shown, `cannot be parsed (${problem})`);
    const [outer, outerText] = [this.#words.fromEnvironment, this.#text];
    this.#text = script?.source ?? outerText;
    this.#words.fromEnvironment = [];
    const output = script && this.#visit(script, scope);
    [this.#words.fromEnvironment, this.#text] = [outer, outerText];
    return output;
  }

  #visit(node: SyntaxNode, scope: Scope): Arg | undefined {
    const output = this.findings.nested(() => this.#node(node, scope));
    this.#reportEnvironment();
    return output;
  }

  #reportEnvironment(): void {
    for (const name of this.#words.fromEnvironment.splice(0)) {
      this.findings.command([literal("printenv"), literal(name)]).effect = "reads the environment";
    }
  }

  #node(node: SyntaxNode, scope: Scope): Arg | undefined {
    switch (node.type) {
      case "Script":
      case "CompoundList": {
        const outputs = node.commands.map(({ command, background }) => {
          const output = this.#visit(command, background ? scope.copy() : scope);
          scope.settle();
          return output;
        });
        return outputs.length === 1 ? outputs[0] : undefined;
      }
      case "Command":
        return this.#command(node, scope);
      case "Pipeline": {
        let output = scope.input;
        for (const command of node.commands) {
          const stage = node.commands.length > 1 ? Object.assign(scope.copy(), { input: output }) : scope;
          output = this.#visit(command, stage);
          if (node.operators.includes("|&")) output = undefined;
        }
        scope.settle();
        return output;
      }
      case "AndOr": {
        let anyEnd: Scope | undefined;
        for (const [i, command] of node.commands.entries()) {
          if (anyEnd && node.operators[i - 1] === "||") scope.merge(anyEnd);
          scope.strayed = [];
          this.#visit(command, scope);
          if (anyEnd) anyEnd.merge(scope);
          else anyEnd = scope.copy();
          anyEnd.settle();
        }
        if (anyEnd) scope.merge(anyEnd);
        return undefined;
      }
      case "Subshell":
      case "Coproc":
        return this.#visit(node.body, scope.copy());
      case "BraceGroup":
        return this.#visit(node.body, scope);
      case "Redirected": {
        const inner = scope.copy();
        for (const redirect of node.redirects) this.#redirect(redirect, inner);
        this.#visit(node.command, inner);
        scope.merge(inner);
        return undefined;
      }
      case "If":
        this.#visit(node.clause, scope);
        for (const branch of [node.then, ...node.elif.flatMap(({ clause, then }) => [clause, then]), node.else]) {
          if (branch) this.#maybe(scope, (inner) => this.#visit(branch, inner));
        }
        return undefined;
      case "Case":
        this.#words.value(node.word, scope);
        for (const { pattern, body } of node.items) {
          for (const word of pattern) this.#words.value(word, scope);
          this.#maybe(scope, (inner) => this.#visit(body, inner));
        }
        return undefined;
      case "While":
        return this.#loop(scope, (inner) => {
          this.#visit(node.clause, inner);
          this.jumps.push(inner.copy());
          this.#visit(node.body, inner);
        });
      case "ArithmeticFor":
        this.#words.arithmetic(node.initialize, scope);
        return this.#loop(scope, (inner) => {
          this.#words.arithmetic(node.test, inner);
          this.#visit(node.body, inner);
          this.#words.arithmetic(node.update, inner);
        });
      case "For":
      case "Select": {
        const given = node.wordlist?.flatMap((word) => this.#words.fields(word, scope));
        const unrolled = node.type === "For" && given?.length && given.length * this.#rounds <= MAX_UNROLLED;
        const values = unrolled ? given : [UNKNOWN_ARG];
        this.#rounds *= values.length;
        for (const value of values) {
          const round = (inner: Scope): void => {
            this.findings.assign(node.name.value, value, inner);
            this.#visit(node.body, inner);
          };
          if (isKnown(value)) this.#maybe(scope, round);
          else this.#loop(scope, round);
        }
        this.#rounds /= values.length;
        return undefined;
      }
      case "Function": {
        const name = node.name.value;
        this.findings.command([literal("function"), literal(name)]).effect = "can stand in for any command";
        this.#functions.set(name, (this.#functions.get(name) ?? new Map()).set(node.body, this.#text));
        // It may be called where that cannot be seen, as by a trap or through `export -f`.
        const inner = scope.copy();
        inner.forgetVariables();
        this.callFunction(name, inner);
        return undefined;
      }
      case "ArithmeticCommand":
        return void this.#words.arithmetic(node.expression, scope);
      case "TestUnary":
      case "TestBinary": {
        const words = node.type === "TestUnary" ? [node.operand] : [node.left, node.right];
        for (const arg of words.map((word) => this.#words.value(word, scope))) {
          if (hidesCode(arg.text)) this.findings.opaque(arg.source, "holds a command that the shell may run");
          if (/^-(?:eq|ne|[lg][te]|v|R)$/.test(node.operator)) this.#words.number(arg, scope);
        }
        return undefined;
      }
      default:
        return void forEachChild(node, (child) => this.#visit(child, scope));
    }
  }

  /** Something that may or may not run. True when it could have changed what is known. */
  #maybe(scope: Scope, run: (inner: Scope) => unknown): boolean {
    const inner = scope.copy();
    const earlier = this.jumps.length;
    run(inner);
    return [inner, ...this.jumps.slice(earlier)].map((end) => scope.merge(end)).includes(true);
  }

  /** Goes round until another round would show nothing new. */
  #loop(scope: Scope, round: (inner: Scope) => void): undefined {
    while (this.#maybe(scope, round)) this.findings.spend(1);
    return undefined;
  }

  #assigned({ name, value, index, append }: Assignment, scope: Scope): Arg {
    if (index) this.#words.number(this.#words.value(index, scope), scope);
    if (value.type === "Word") {
      // As in `a=($(b))c`, which the parser takes for plain text.
      if (value.text.startsWith("(")) this.findings.opaque(`${name}=${value.text}`, "cannot be parsed");
      const arg = this.#words.value(value, scope);
      if (!append) return index ? { ...arg, text: arg.text + UNKNOWN } : arg;
      return {
        ...arg,
        text: `${scope.variables.get(name)?.text ?? ""}${arg.text}${UNKNOWN}`,
        listing: undefined,
        numeric: false,
      };
    }
    const elements = value.elements.flatMap((word) => this.#words.fields(word, scope));
    if (elements.some(({ source }) => source.startsWith("["))) this.#words.number(UNKNOWN_ARG, scope);
    return { text: elements.map(({ text }) => text + UNKNOWN).join("") || UNKNOWN, source: "(…)" };
  }

  #command(node: Command, scope: Scope): Arg | undefined {
    this.findings.spend(0.2);
    // The parser passes over this bracket without a word.
    if (node.name && /^[ \t]*\(/.test(this.#text.slice(node.name.end, node.name.end + 80))) {
      this.findings.opaque(`${node.name.text} (`, "cannot be parsed");
    }
    const args = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) => {
      if (word.type === "Word") return this.#words.fields(word, scope);
      return { text: `${word.name}=${this.#assigned(word, scope).text}`, source: word.text };
    });
    const before = node.redirects.length ? scope.copy() : undefined;
    const settings: string[] = [];
    for (const part of node.prefix) {
      if (part.type !== "Assignment") continue;
      const value = this.#assigned(part, scope);
      if (!args.length) this.findings.assign(part.name, value, scope);
      else if (hidesCode(value.text, part.name))
        this.findings.opaque(part.text, "holds a command that the shell may run");
      else if (!isHarmlessSetting(part.name, value)) settings.push(`${part.name}=${value.text}`);
    }
    const { input } = scope;
    for (const redirect of node.redirects) this.#redirect(redirect, scope);
    const [secret] = args.length ? this.#words.fromEnvironment.splice(0) : [];
    const output = args.length ? runCommand(this, { args, settings, scope, secret }) : undefined;
    // After `exec < file`, input stays redirected.
    scope.input = args[0]?.text === "exec" ? undefined : input;
    if (!before) return output;
    // A redirect that fails keeps the command from running.
    const { folders } = scope;
    scope.merge(before);
    [scope.folders, scope.strayed] = [folders, [...scope.strayed, ...before.folders]];
    const quiet = node.redirects.every(
      (each) => each.type !== "Redirect" || each.operator === "<" || each.target?.text === "/dev/null",
    );
    return quiet ? output : undefined;
  }

  #redirect(redirect: Redirection, scope: Scope): void {
    const { descriptor } = redirect;
    if (descriptor?.type === "FileDescriptorVariable") this.findings.assign(descriptor.name, UNKNOWN_ARG, scope);
    const feed = (input: Arg | undefined): void => {
      scope.input = descriptor ? undefined : input;
    };
    if (redirect.type === "HereDoc") {
      const { text, parts } = redirect.body;
      // Without parts, backslashes in an unquoted body are still the shell's to remove.
      const plain = redirect.delimiter?.quoted || !text.includes("\\");
      feed(parts ? this.#words.value({ text: "", value: "", parts }, scope) : plain ? literal(text) : undefined);
    } else if (redirect.type === "HereString") feed(redirect.target && this.#words.value(redirect.target, scope));
    else if (redirect.target) {
      const { operator } = redirect;
      const shown = `${operator} ${redirect.target.text}`;
      if (operator.startsWith("<")) feed(undefined);
      for (const target of this.#words.fields(redirect.target, scope)) {
        if (operator.endsWith("&") && /^(?:\d+-?|-)$/.test(target.text)) continue;
        if (/^\/dev\/(?:tcp|udp)\//.test(target.text)) {
          this.findings.command([literal(operator), target]).effect = "opens a network connection";
          continue;
        }
        if (operator.startsWith("<")) this.findings.file("read", target, scope, { shown });
        if (operator.includes(">")) this.findings.file("write", target, scope, { shown });
      }
    }
  }
}

/** Everything that a command line would do. What cannot be understood comes back as a need that always asks. */
export function shellNeeds(command: string, site: ShellSite): Need[] {
  const findings = new Findings(site);
  try {
    new Walker(findings).source(command, new Scope(site.cwd));
  } catch (error) {
    const why = `${error instanceof PastLimit ? error.message : "cannot be parsed"}, so it is not understood`;
    findings.needs.push({ kind: "command", words: [], settings: [], shown: command, effect: why, danger: why });
  }
  // So that a rule on the whole tool has something to cover.
  if (!findings.needs.length) findings.needs.push({ kind: "command", words: [":"], settings: [], shown: command });
  return findings.needs;
}
