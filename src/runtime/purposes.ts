import type { Purpose } from "../features/feature.ts";

/** What each front end starts its conversations for. */
export const PURPOSES = {
  interactive: { mode: "interactive", reviewsPlans: true },
  line: { mode: "line", reviewsPlans: true },
  print: { mode: "print", endsWithRun: true },
  rpc: { mode: "rpc" },
  acp: { mode: "rpc" },
  job: { mode: "rpc", endsWithRun: true, isJob: true, reviewsPlans: true },
  calls: { mode: "rpc", onlyCalls: true },
  sdk: { mode: "rpc", endsWithRun: true, isEmbedded: true },
} as const satisfies Record<string, Purpose>;

export type FrontEnd = keyof typeof PURPOSES;
