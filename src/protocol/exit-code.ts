import { EXIT } from "../system/errors.ts";
import type { StopReason } from "./vocabulary.ts";

export function exitCodeFor({ stopReason, unanswered }: { stopReason: StopReason; unanswered?: boolean }): number {
  if (stopReason === "error" || stopReason === "truncated" || stopReason === "text-loop-recovery") return EXIT.failed;
  if (stopReason === "max-turns" || stopReason === "budget") return EXIT.limit;
  return unanswered ? EXIT.approvalNeeded : EXIT.ok;
}
