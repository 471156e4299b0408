import { type Arg, literal } from "./scope.ts";

const names = (list: string): string[] => list.split(" ");

/** A program's arguments, read as getopt would. Lists of options are written as one string: `"-n --lines"`. */
export class Options {
  readonly operands: Arg[] = [];
  readonly #valued: string;
  readonly #given: { name: string; value?: Arg }[] = [];

  /** `valued` take a value. With `stopAtOperand`, the first operand ends the options, as it does for a wrapper. */
  constructor(args: readonly Arg[], valued = "", stopAtOperand = false) {
    this.#valued = ` ${valued} `;
    let ended = false;
    for (let i = 0; i < args.length; i++) {
      const arg = args[i] as Arg;
      const { text } = arg;
      if (ended || text.length < 2 || !text.startsWith("-")) {
        this.operands.push(arg);
        ended ||= stopAtOperand;
      } else if (text === "--") ended = true;
      else if (text.startsWith("--")) {
        const [name = text, attached] = text.split(/=(.*)/s);
        const value = attached === undefined ? (this.#takesValue(name) ? args[++i] : undefined) : literal(attached);
        this.#given.push({ name, value });
      } else {
        for (let at = 1; at < text.length; at++) {
          const name = `-${text[at]}`;
          const rest = text.slice(at + 1);
          this.#given.push({ name, value: this.#takesValue(name) ? (rest ? literal(rest) : args[++i]) : undefined });
          if (this.#takesValue(name)) break;
        }
      }
    }
  }

  /** The first of these that is given. A long option counts when it is cut short, as most programs let it be. */
  find(list: string): string | undefined {
    return this.#matching(list)[0]?.name;
  }

  has(list: string): boolean {
    return this.find(list) !== undefined;
  }

  /** For options that make a command safer, which count only when they are spelt out. */
  hasExactly(list: string): boolean {
    return this.#given.some(({ name }) => names(list).includes(name));
  }

  /** Whether every option given is one of these. */
  hasOnly(list: string): boolean {
    return this.#given.every(({ name }) => names(list).includes(name) || /^-\d$/.test(name));
  }

  values(list: string): Arg[] {
    return this.#matching(list).flatMap(({ value }) => value ?? []);
  }

  /** Whether one of these came without its value, as it does when it is cut short. */
  lacksValue(list: string): boolean {
    return this.#matching(list).some(({ value }) => !value);
  }

  #takesValue(name: string): boolean {
    return this.#valued.includes(` ${name} `);
  }

  #matching(list: string): { name: string; value?: Arg }[] {
    if (!list || !this.#given.length) return [];
    const wanted = names(list);
    return this.#given.filter(({ name }) =>
      wanted.some((each) => each === name || (name.length > 2 && !this.#takesValue(name) && each.startsWith(name))),
    );
  }
}
