import { displayPath, isInside } from "../../system/paths.ts";
import { spelledOut } from "./store/names.ts";
import { type Change, hasContent, isLeftOut, isSame, leftOutSize, type PathState } from "./store/nodes.ts";

const isAnyFile = (state: PathState): boolean =>
  hasContent(state) || (state !== null && isLeftOut(state) && leftOutSize(state) !== undefined);

/** What one run has changed so far. */
export class Tally {
  readonly #net = new Map<string, Change>();
  #isWhole = true;

  add(changes: Change[], isWhole: boolean): void {
    this.#isWhole &&= isWhole;
    for (const change of changes)
      this.#net.set(change.path, { ...change, before: (this.#net.get(change.path) ?? change).before });
  }

  /** Relative to `workspace`. Undefined when a command ran unseen. */
  filesIn(workspace: string): string[] | undefined {
    if (!this.#isWhole) return undefined;
    return [...this.#net.values()]
      .filter(({ path, before, after }) => isInside(workspace, path) && !isSame(before, after))
      .filter(({ before, after }) => isAnyFile(before) || isAnyFile(after))
      .map(({ path }) => spelledOut(displayPath(workspace, path)))
      .sort();
  }
}
