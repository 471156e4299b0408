import { dirname, join, resolve } from "node:path";
import { messageOf } from "../../../system/errors.ts";
import { isInside } from "../../../system/paths.ts";
import { bundledProblem, FROM_THE_PAGE } from "../authoring/bundle-client.ts";
import { CLIENT_KIT } from "../authoring/bundler.ts";
import { CLIENT_FILES } from "../authoring/source-tree.ts";
import { PACKAGE } from "../manifest.ts";
import type { Found, Subject } from "./fault.ts";
import { type Import, importsOf } from "./imports.ts";

const REBUILD = "Its author has to build it with: ama module build";

const isFrom = (specifier: string, name: string): boolean => specifier === name || specifier.startsWith(`${name}/`);

function problemWith(
  { file, specifier, isDynamic }: Import,
  { folder, manifest }: Subject,
): [string, string] | undefined {
  const path = specifier.startsWith("@/")
    ? join(folder, "src", specifier.slice(2))
    : /^[./]/.test(specifier) && resolve(folder, dirname(file), specifier);
  if (path && !isInside(specifier.startsWith("@/") ? join(folder, "src") : folder, path))
    return [
      `"${specifier}" is outside the module, and whoever installs it will not have it.`,
      "Move that code into src/, or import a package by its name.",
    ];
  if (isFrom(specifier, PACKAGE) && specifier !== `${PACKAGE}/module` && specifier !== CLIENT_KIT)
    return [
      `"${specifier}" is not for modules.`,
      `Import from "${PACKAGE}/module", or take only types with "import type".`,
    ];
  if (!isDynamic && manifest?.ama.env?.libs?.some(({ name }) => isFrom(specifier, name)))
    return [
      `"${specifier}" may not be installed yet, and the module must load without it.`,
      `Use await import("${specifier}") where it is needed.`,
    ];
  return undefined;
}

function inBuiltClient(subject: Subject): Found[] {
  const file = `dist/${CLIENT_FILES.client}`;
  const code = subject.sources.get(file);
  if (code === undefined) return [];
  try {
    const { imports } = new Bun.Transpiler({ loader: "js" }).scan(code);
    const foreign = imports.find(({ path }) => !FROM_THE_PAGE.includes(path))?.path;
    const [message, fix = ""] = foreign
      ? [`"${foreign}" does not exist in the page.`, REBUILD]
      : (bundledProblem(code) ?? []);
    return message ? [{ file, line: 1, message, fix }] : [];
  } catch (error) {
    return [{ file, line: 1, message: `It cannot be read: ${messageOf(error)}`, fix: REBUILD }];
  }
}

/** What the code may import. `unbundled` are the bundler's own faults. */
export function checkSource(subject: Subject, unbundled: Found[]): Found[] {
  if (subject.isBuiltOnly) return inBuiltClient(subject);
  const own = importsOf(subject).flatMap((each): Found[] => {
    const [message, fix = ""] = problemWith(each, subject) ?? [];
    return message ? [{ file: each.file, line: each.line, message, fix }] : [];
  });
  return [
    ...own,
    ...unbundled.filter(({ file, line }) => !own.some((each) => each.file === file && each.line === line)),
  ];
}
