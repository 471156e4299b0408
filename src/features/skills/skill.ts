import { flagField, textField } from "../../system/formats/front-matter.ts";
import { joined, parseRestrictions } from "../../system/formats/restrictions.ts";
import { didYouMean } from "../../system/suggest.ts";
import { oneLine } from "../../system/text.ts";

const MAX_NAME_CHARS = 64;
const MAX_DESCRIPTION_CHARS = 1024;
const MAX_LISTING_CHARS = 16_000;
/** The shorter lengths that are tried when the list is too long. With none of them it has only names. */
const DESCRIPTION_LENGTHS = [MAX_DESCRIPTION_CHARS, 500, 300, 200, 150, 100, 80, 60, 40];
const RESTRICTING = ["disable-model-invocation", "user-invocable"];

export interface SkillDefinition {
  name: string;
  /** When to use it. This is all that the model sees until it loads the skill. */
  description: string;
  body: string;
  /** The folder of its SKILL.md, where its other files are. */
  directory?: string;
  argumentHint?: string;
  /** Only the user may start it, with `/name`. */
  disableModelInvocation?: boolean;
  /** False gives it no `/name`. */
  userInvocable?: boolean;
}

/** A name as it is typed after a slash: "PDF Tools" is `pdf-tools`. */
export const commandName = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_:]+/gu, "-")
    .replace(/^-|-$/g, "");

/** The field with this name, however its words are joined. */
export const field = (fields: Record<string, unknown>, name: string): unknown =>
  fields[name] ?? fields[name.replaceAll("-", "_")] ?? fields[joined(name)];

/** One that is neither a yes nor a no is refused, since it may be a restriction that would go unkept. */
function flag(fields: Record<string, unknown>, name: string): boolean | undefined {
  const [value, text] = [flagField(field(fields, name)), textField(field(fields, name))];
  if (value === undefined && text !== undefined) throw new Error(`"${name}" must be true or false, not "${text}".`);
  return value;
}

/** Reads a SKILL.md. `defaults.name` is for one that gives none. It throws when there is no name or no description. */
export function parseSkillMarkdown(
  text: string,
  defaults: { name?: string; directory?: string } = {},
): SkillDefinition {
  const { fields, body } = parseRestrictions(text, RESTRICTING);
  const name = commandName(textField(fields.name) ?? defaults.name ?? "");
  const description = textField(fields.description);
  if (!Object.keys(fields).length)
    throw new Error('It has no front matter. Start it with "---", a name and a description, and "---".');
  if (!name || name.length > MAX_NAME_CHARS)
    throw new Error(`It needs a name of 1 to ${MAX_NAME_CHARS} letters, digits and hyphens.`);
  if (!description) {
    const slip = Object.keys(fields).find((key) => key !== "description" && didYouMean(key, ["description"]));
    throw new Error(
      `It needs a description, which tells the model when to use it.${slip ? ` Is "${slip}" meant to be that?` : ""}`,
    );
  }
  const optional = {
    directory: defaults.directory,
    argumentHint: textField(field(fields, "argument-hint")),
    disableModelInvocation: flag(fields, "disable-model-invocation"),
    userInvocable: flag(fields, "user-invocable"),
  };
  const given = Object.entries(optional).filter(([, value]) => value !== undefined);
  return { name, description: oneLine(description, MAX_DESCRIPTION_CHARS), body, ...Object.fromEntries(given) };
}

export class SkillRegistry {
  readonly #skills = new Map<string, SkillDefinition>();

  /** Replaces a skill of the same name. */
  register(skill: SkillDefinition): void {
    this.#skills.set(commandName(skill.name), skill);
  }

  unregister(name: string): boolean {
    return this.#skills.delete(commandName(name));
  }

  get(name: string): SkillDefinition | undefined {
    return this.#skills.get(commandName(name));
  }

  /** By name, so that the prompt does not depend on the order of registration. */
  list(): SkillDefinition[] {
    return [...this.#skills.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }
}

export const listingLine = ({ name, description }: SkillDefinition, length = MAX_DESCRIPTION_CHARS): string =>
  `- ${oneLine(name, MAX_NAME_CHARS)}${length ? `: ${oneLine(description, length)}` : ""}`;

/** The section of the system prompt that lists skills. Empty when the model may load none. */
export function renderAvailableSkills(skills: readonly SkillDefinition[]): string {
  const offered = skills.filter((skill) => !skill.disableModelInvocation);
  if (!offered.length) return "";
  const section = (lines: string, isWhole: boolean): string => {
    const search = ` There are ${offered.length}, too many to list in full: give that tool a query to search them all.`;
    return `When a task fits one of these skills, load it with the skill tool first.${isWhole ? "" : search}\n<available_skills>\n${lines}\n</available_skills>`;
  };
  const listing = (length: number): string =>
    offered
      .map((skill) => listingLine(skill, length))
      .join("\n")
      .replace(/<(?=\/?available_skills)/g, "&lt;");
  const room = MAX_LISTING_CHARS - section("", false).length;
  for (const length of DESCRIPTION_LENGTHS) {
    const lines = listing(length);
    if (lines.length <= room) return section(lines, length === MAX_DESCRIPTION_CHARS);
  }
  const names = listing(0);
  return section(names.length <= room ? names : names.slice(0, names.lastIndexOf("\n", room)), false);
}

/** A skill as the model is given it. */
export function skillText({ name, directory }: SkillDefinition, body: string): string {
  return `<skill name="${commandName(name)}">\n${directory ? `Its files are in ${directory}\n\n` : ""}${body}\n</skill>`;
}
