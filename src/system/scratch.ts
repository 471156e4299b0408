import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { realPath } from "./paths.ts";

/** A private temporary folder that is made on first use. */
export class ScratchDir {
  #path: string | undefined;

  get path(): string {
    if (this.#path) return this.#path;
    const parent = process.getBuiltinModule("node:os").tmpdir();
    // A bare container may have none.
    mkdirSync(parent, { recursive: true });
    this.#path = realPath(mkdtempSync(join(parent, "ama-")));
    return this.#path;
  }

  /** The folder, if it has been made. */
  get existing(): string | undefined {
    return this.#path;
  }

  dispose(): void {
    if (this.#path) rmSync(this.#path, { recursive: true, force: true });
    this.#path = undefined;
  }
}
