import {
  type ArithmeticExpression,
  forEachChild,
  type ParsedScript,
  type SyntaxNode,
  type Word,
  type WordPart,
} from "unbash";
import { UNKNOWN } from "../needs.ts";
import type { Findings } from "./findings.ts";
import { escapeGlob, expandGlob, isGlob, unescapeGlob } from "./glob.ts";
import { type Arg, isKnown, isNumber, literal, NUMBER_ARG, type Scope, UNKNOWN_ARG } from "./scope.ts";
import { variableValue } from "./variables.ts";

const MAX_ALTERNATIVES = 256;
const MAX_VALUE_CHARS = 256 * 1024;
/** Marks where an unquoted value is split into arguments. */
const BREAK = "\uffff";
const SUBSTITUTION = /[$<>]\(|`/;

/** What `{a,b}` or `{1..3}` stands for. Undefined for the forms that are not worked out. */
function alternatives(braces: string): string[] | undefined {
  const inner = braces.slice(1, -1);
  const [, from, to] = /^(0|[1-9]\d{0,8})\.\.(0|[1-9]\d{0,8})$/.exec(inner)?.map(Number) ?? [];
  if (from !== undefined && to !== undefined && to >= from && to - from < MAX_ALTERNATIVES) {
    return Array.from({ length: to - from + 1 }, (_, i) => String(from + i));
  }
  return inner.includes(",") && !/[{}\\~$`'"]/.test(inner) ? inner.split(",") : undefined;
}

/** Expands words as the shell would, as far as that can be told, and has the commands inside them judged. */
export class Expander {
  /** The variables that were taken from the environment since this was last emptied. */
  fromEnvironment: string[] = [];
  readonly #findings: Findings;
  readonly #substitute: (script: ParsedScript | undefined, scope: Scope) => Arg | undefined;

  constructor(findings: Findings, substitute: (script: ParsedScript | undefined, scope: Scope) => Arg | undefined) {
    this.#findings = findings;
    this.#substitute = substitute;
  }

  /** The arguments that a word becomes. */
  fields(word: Word, scope: Scope): Arg[] {
    const source = word.text;
    this.#findings.spend(1);
    if (!word.parts) return [{ text: this.#withHome(word, word.value, scope, (home) => home), source }];
    const { patterns, sole } = this.#patterns(word.parts, scope, true);
    if (sole && !isKnown(sole)) return [{ ...sole, source }];
    const keepsEmpty = word.parts.some(({ type }) => type.endsWith("Quoted"));
    const args = patterns
      .flatMap((pattern) => this.#withHome(word, pattern, scope, escapeGlob).split(BREAK))
      .filter((pattern) => pattern || keepsEmpty)
      .flatMap((pattern) => this.#matches(pattern, scope));
    this.#findings.spend(args.length / 20);
    return args.map((arg, i) => ({ ...arg, source: i ? "" : source }));
  }

  /** A word where the shell neither splits nor matches files, as in an assignment. */
  value(word: Pick<Word, "text" | "value" | "parts">, scope: Scope): Arg {
    const source = word.text;
    if (!word.parts) return { text: this.#withHome(word, word.value, scope, (home) => home), source };
    const { patterns, sole } = this.#patterns(word.parts, scope, false);
    if (sole && !isKnown(sole)) return { ...sole, source };
    return { text: this.#withHome(word, unescapeGlob(patterns[0] ?? ""), scope, (home) => home), source };
  }

  /** Bash evaluates a variable's text as arithmetic in turn, and runs any command in a subscript there. */
  arithmetic(expression: ArithmeticExpression | undefined, scope: Scope): void {
    if (!expression) return;
    this.#findings.nested(() => {
      if (expression.type === "ArithmeticCommandExpansion") {
        this.number({ ...(this.#substitute(expression.script, scope) ?? UNKNOWN_ARG), source: expression.text }, scope);
      } else if (expression.type === "ArithmeticWord") {
        const { value: text, parts } = expression;
        this.number(parts ? this.value({ text, value: text, parts }, scope) : literal(text.replace(/^\$/, "")), scope);
      } else {
        const assigns = expression.type === "ArithmeticBinary" && /^(?:[^=!<>]|<<|>>)?=$/.test(expression.operator);
        const steps = expression.type === "ArithmeticUnary" && /^(?:\+\+|--)$/.test(expression.operator);
        const target = assigns ? expression.left : steps ? expression.operand : undefined;
        const name = target?.type === "ArithmeticWord" && /^\w+$/.test(target.value) ? target.value : undefined;
        forEachChild(expression, (child) => {
          const overwritten = name && child === target && "operator" in expression && expression.operator === "=";
          if (!overwritten) this.arithmetic(child as ArithmeticExpression, scope);
        });
        // The assignment may be in a branch that is not taken.
        if (name)
          this.#findings.assign(
            name,
            isNumber(scope.variables.get(name) ?? NUMBER_ARG) ? NUMBER_ARG : UNKNOWN_ARG,
            scope,
          );
      }
    });
  }

  /** An operand that the shell evaluates as arithmetic. */
  number(arg: Arg, scope: Scope): void {
    const named = /^(?:[A-Za-z_]\w*|[?#])$/.test(arg.text) ? variableValue(arg.text, scope, this.#findings.env) : arg;
    if (named && (isNumber(named) || /^\s*-?\d[\w#]*\s*$/.test(named.text))) return;
    if (SUBSTITUTION.test(arg.text)) this.#findings.opaque(arg.text, "holds a command that the shell may run");
    const need = this.#findings.command([literal("let"), arg]);
    need.effect = "evaluates text as arithmetic, which can run commands";
    if (named || !scope.inherits(arg.text)) this.#findings.mayRun(need.shown);
  }

  #misplaced({ text }: WordPart): void {
    this.#findings.opaque(text, "holds a command in a place where it is not understood");
  }

  #withHome(word: Pick<Word, "text">, text: string, scope: Scope, quote: (home: string) => string): string {
    if (!/^[~{]/.test(word.text)) return text;
    const home = variableValue("HOME", scope, this.#findings.env)?.text || UNKNOWN;
    return text.replace(/^~[^/]*/, (tilde) => (tilde === "~" ? quote(home) : UNKNOWN));
  }

  #matches(pattern: string, scope: Scope): Arg[] {
    const text = unescapeGlob(pattern);
    if (text.includes(UNKNOWN) || !isGlob(pattern)) return [literal(text)];
    const unknownFolder = scope.cwd === UNKNOWN && !pattern.startsWith("/");
    const paths = unknownFolder ? undefined : expandGlob(pattern, scope.cwd, this.#findings.globBudget);
    return (paths ?? [text.replace(/[*?[].*/s, UNKNOWN)]).map((path) => ({ text: path, source: "", glob: text }));
  }

  /** The word as glob patterns, one for each choice of its braces. `sole` is set when it is a single expansion. */
  #patterns(parts: readonly WordPart[], scope: Scope, splits: boolean): { patterns: string[]; sole?: Arg } {
    let patterns = [""];
    const values: Arg[] = [];
    let pieces = 0;
    const append = (choices: string[]): void => {
      pieces++;
      this.#findings.spend((patterns.length * (1 + (choices[0]?.length ?? 0) / 10)) / 100);
      const fitting = patterns.length * choices.length <= MAX_ALTERNATIVES ? choices : [UNKNOWN];
      patterns = patterns.flatMap((start) =>
        fitting.map((end) => (start.length + end.length > MAX_VALUE_CHARS ? UNKNOWN : start + end)),
      );
    };
    const add = (part: WordPart, quoted: boolean): void => {
      // Inside brackets and braces, the parser takes for text what bash runs.
      if (
        /^(?:Glob|ExtendedGlob|BraceExpansion)$/.test(part.type) &&
        (SUBSTITUTION.test(part.text) || /[\n;&]/.test(part.text))
      )
        this.#misplaced(part);
      if (part.type === "DoubleQuoted" || part.type === "LocaleString") for (const each of part.parts) add(each, true);
      else if (part.type === "Literal" || part.type === "SingleQuoted" || part.type === "AnsiCQuoted") {
        append([escapeGlob(part.value).replaceAll(BREAK, UNKNOWN)]);
      } else if (part.type === "Glob" && !/[$`'"]/.test(part.text)) append([part.text]);
      else if (part.type === "BraceExpansion" && !part.parts) {
        append(splits ? (alternatives(part.text) ?? [UNKNOWN]) : [escapeGlob(part.text)]);
      } else {
        const value = this.#expansion(part, scope);
        values.push(value);
        const text = value.text.replaceAll(BREAK, UNKNOWN);
        if (quoted || !splits) append([escapeGlob(text)]);
        else append([scope.variables.has("IFS") || text.includes("\\") ? UNKNOWN : text.replace(/[ \t\n]+/g, BREAK)]);
      }
    };
    for (const part of parts) add(part, false);
    return { patterns, sole: pieces === 1 ? values[0] : undefined };
  }

  #variable(name: string, scope: Scope): Arg {
    const value = variableValue(name, scope, this.#findings.env);
    if (!value) this.fromEnvironment.push(name);
    return value ?? UNKNOWN_ARG;
  }

  #expansion(part: WordPart, scope: Scope): Arg {
    switch (part.type) {
      case "SimpleExpansion":
        return this.#variable(part.text.slice(1), scope);
      case "CommandExpansion": {
        // Each level is parsed anew.
        this.#findings.spend(part.text.length / 25);
        const output = this.#substitute(part.script, scope) ?? UNKNOWN_ARG;
        // `${ command; }` runs in this shell.
        if (part.text.startsWith("${"))
          this.#findings.opaque(part.text, "changes the shell in ways that are not followed");
        return output;
      }
      case "ProcessSubstitution":
        this.#substitute(part.script, scope);
        return literal("/dev/fd/63");
      case "ArithmeticExpansion":
        this.arithmetic(part.expression, scope);
        return NUMBER_ARG;
      case "ParameterExpansion": {
        const { parameter, prefix, index, operation } = part;
        const value = this.#variable(parameter, scope);
        if (!prefix && !index && !operation) return value;
        if (operation?.type === "Transform" && operation.operand.value === "P") {
          this.#findings.opaque(part.text, "runs a variable's text");
        }
        // The parser may split these elsewhere than bash does, and so miss the command.
        if (SUBSTITUTION.test(part.text) && (operation?.type !== "Default" || /['\\]|[<>]\(/.test(part.text))) {
          this.#misplaced(part);
        }
        if (prefix === "!" || operation?.type === "Unknown") this.fromEnvironment.push(part.text);
        const numbers = [index, ...(operation?.type === "Slice" ? [operation.offset, operation.length] : [])];
        for (const word of numbers) if (word && !/^[@*]$/.test(word.text)) this.number(this.value(word, scope), scope);
        if (operation && operation.type !== "Slice") this.#inside(operation, scope);
        if (operation?.type === "Default" && operation.operator.endsWith("=")) {
          this.#findings.assign(parameter, UNKNOWN_ARG, scope);
        }
        return prefix === "#" ? NUMBER_ARG : UNKNOWN_ARG;
      }
      default:
        this.#inside(part, scope);
        return UNKNOWN_ARG;
    }
  }

  /** Finds the expansions under a node whose own value is not worked out. */
  #inside(node: SyntaxNode, scope: Scope): void {
    this.#findings.nested(() =>
      forEachChild(node, (child) => {
        if (child.type === "Word") this.value(child, scope);
        else this.#patterns([child as WordPart], scope, false);
      }),
    );
  }
}
