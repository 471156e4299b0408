import type { ModelErrorKind } from "../model/errors.ts";
import type { ErrorKind, StopReason } from "../protocol/vocabulary.ts";

export interface Ending {
  stopReason: StopReason;
  /** Why the run did not finish. */
  error?: string;
  errorKind?: ErrorKind;
  /** Something to show although nothing failed, such as a hook's reason for ending the run. */
  warning?: string;
}

export const failed = (errorKind: ErrorKind, error: string): Ending => ({ stopReason: "error", error, errorKind });

export const KIND_OF_MODEL_ERROR: Readonly<Record<ModelErrorKind, ErrorKind>> = {
  auth: "auth",
  quota: "quota",
  "rate-limit": "unavailable",
  server: "unavailable",
  network: "unavailable",
  stream: "unavailable",
  "unreadable-call": "no-answer",
  overflow: "context",
  "not-found": "rejected",
  rejected: "rejected",
  proxy: "config",
  certificate: "config",
};

const IMPLIED_KINDS: Readonly<Partial<Record<StopReason, ErrorKind>>> = {
  "max-turns": "limit",
  budget: "limit",
  truncated: "no-answer",
  "text-loop-recovery": "loop",
  aborted: "interrupted",
};

/** Every error has a kind, and nothing else has. */
export const errorKindOf = ({ stopReason, error, errorKind }: Ending): ErrorKind | undefined =>
  error === undefined ? undefined : (errorKind ?? IMPLIED_KINDS[stopReason] ?? "other");
