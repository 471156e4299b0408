import { expect, test } from "bun:test";
import { effectsOfFetch } from "../../src/features/web-fetch/tool.ts";
import { connectionError } from "../../src/model/errors.ts";
import { pathMatcher } from "../../src/permissions/path-match.ts";
import { parseRule } from "../../src/permissions/rules.ts";
import { fileInRevision } from "../../src/permissions/shell/git-view.ts";
import { isGlob } from "../../src/permissions/shell/glob.ts";

// At this length, a pattern that starts over at each character needs many minutes.
const run = (text: string) => text.repeat(1_000_000);

test("a long run of one character in a word, a host or an error is read to its end", () => {
  expect([isGlob(run("[")), isGlob(`${run("[")}]`), isGlob("[]"), isGlob("][a")]).toEqual([false, true, false, false]);
  expect(fileInRevision(`HEAD${run(":")}a`)).toBe("a");
  expect(effectsOfFetch(`http://a${run(".")}b./`).host).toEndWith(".b");
  expect(connectionError(new Error(`a${run(" ")}b For more information, pass \`verbose`)).message).toEndWith(" b");
});

test("a rule that is longer than any path is refused at once", () => {
  for (const character of "({\\/")
    expect(() => parseRule(`read(a${run(character)}.)`, "deny", "test")).toThrow("longer");
  expect(pathMatcher({ pattern: "a//", action: "deny" }, ["/w"], {})("/w/a/b")).toBe(true);
});
