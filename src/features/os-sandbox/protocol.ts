/** `ama FLAG CONFINEMENT PROGRAM ARGS…` confines itself, and becomes the program. */
export const CONFINE_FLAG = "--ama-confine";

export interface Walls {
  cwd: string;
  writable: string[];
  /** Files and folders that may not be read. */
  hidden: string[];
  network: boolean;
}
