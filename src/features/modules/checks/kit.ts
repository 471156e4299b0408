import { didYouMean } from "../../../system/suggest.ts";
import { AMA_VERSION } from "../../../system/version.ts";
import { KIT } from "../kit.ts";
import { oldestAma, PACKAGE, versionProblem } from "../manifest.ts";
import { type Found, matchesIn, type Subject } from "./fault.ts";
import { importsOf } from "./imports.ts";

interface Use {
  file: string;
  line: number;
  kind: keyof typeof KIT;
  name: string;
}

/** The values in `{ a, b as c, d: e, type F }`, by their first names. */
const namesIn = (braces: string): string[] =>
  braces.split(",").flatMap((part) => (/^\s*type\s/.test(part) ? [] : (/^\s*([\w$]+)/.exec(part)?.[1] ?? [])));

function membersOf(object: string, file: string, code: string, kind: Use["kind"]): Use[] {
  const pattern = new RegExp(`(?<![\\w$.])${RegExp.escape(object)}\\.([a-z_$][\\w$]*)`, "g");
  return [...matchesIn(code, pattern)].map(({ match: [, name = ""], line }) => ({ file, line, kind, name }));
}

function usesOf(subject: Subject): Use[] {
  const imported = importsOf(subject).flatMap(({ file, line, specifier, clause }): Use[] => {
    if (specifier !== `${PACKAGE}/module`) return [];
    const namespace = /\*\s*as\s+([\w$]+)/.exec(clause)?.[1];
    if (namespace) return membersOf(namespace, file, subject.sources.get(file) ?? "", "imports");
    const names = [
      ...(/^\s*[\w$]/.test(clause) ? ["default"] : []),
      ...namesIn(/^[^{]*\{(.*)\}/s.exec(clause)?.[1] ?? ""),
    ];
    return names.map((name) => ({ file, line, kind: "imports", name }));
  });
  const mount = /\bmount\s*(?:=\s*(?:async\s*)?)?\(\s*(?:\{([^{}]*)\}|([\w$]+))/g;
  const deps = [...subject.sources].flatMap(([file, code]) =>
    [...matchesIn(code, mount)]
      .slice(0, 1)
      .flatMap(({ match: [, braces = "", object], line }): Use[] =>
        object
          ? membersOf(object, file, code, "deps")
          : namesIn(braces).map((name) => ({ file, line, kind: "deps", name })),
      ),
  );
  return [...imported, ...deps];
}

/** Whether what the module takes from ama exists in the oldest ama that it claims to run on. */
export function checkKit(subject: Subject): Found[] {
  const oldest = oldestAma(subject.json);
  const claim = (version: string): string =>
    `Set "peerDependencies": { "${PACKAGE}": ">=${version}" } in package.json.`;
  const place = { file: "package.json", line: subject.lineInPackage(["peerDependencies", PACKAGE]) };
  const tooNew = versionProblem(subject.json);
  if (tooNew) return [{ ...place, message: tooNew, fix: `Or, if it runs on this one: ${claim(AMA_VERSION)}` }];
  const faults: Found[] = oldest
    ? []
    : [{ ...place, message: "It does not say which ama it needs.", fix: claim(AMA_VERSION) }];
  for (const { file, line, kind, name } of usesOf(subject)) {
    const members = Object.keys(KIT[kind]);
    const since = members.includes(name) && KIT[kind][name];
    const shown = kind === "deps" ? `deps.${name}` : `"${name}" from ${PACKAGE}/module`;
    if (!since) {
      const fix =
        didYouMean(name, members).trim() || `Use one of: ${members.join(", ")}. Import a type with "import type".`;
      faults.push({ file, line, message: `${shown} does not exist.`, fix });
    } else if (oldest && Bun.semver.order(since, oldest) > 0)
      faults.push({
        file,
        line,
        message: `${shown} came with ama ${since}, and the module claims ${oldest}.`,
        fix: claim(since),
      });
  }
  return [...new Map(faults.map((fault) => [fault.message, fault])).values()];
}
