import { afterEach, setDefaultTimeout } from "bun:test";
import { runCleanups } from "./cleanup.ts";

setDefaultTimeout(60_000);
afterEach(runCleanups);
