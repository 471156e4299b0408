export interface PastRun {
  passed: boolean;
  seconds: number;
  endedAt: string;
  failed: number;
}

/** What the card asks for. */
export interface Overview {
  command?: string;
  /** Those of the last run. */
  failures: string[];
  /** The oldest is first. */
  history: PastRun[];
}

export const MAX_HISTORY = 30;
