/** `ama FLAG WALLS PROGRAM ARGS…` confines itself to these, and becomes the program. */
export interface Walls {
  cwd: string;
  writable: string[];
  /** Files and folders that may not be read. */
  hidden: string[];
  /** Folders within those that may be read all the same. */
  readable?: string[];
  network: boolean;
}
