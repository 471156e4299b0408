/** `ama FLAG WALLS PROGRAM ARGS…` confines itself to these, and becomes the program. */
export interface Walls {
  cwd: string;
  writable: string[];
  /** Files and folders that may not be read. */
  hidden: string[];
  /** Folders within those that may be read all the same. */
  readable?: string[];
  network: boolean;
  /** The inode of a network namespace with only a loopback. Inside that one, sockets are harmless. */
  loopback?: number;
}

/** In place of the walls: it switches on the loopback of its namespace, says so, and waits. */
export const LOOPBACK_UP = "loopback";
