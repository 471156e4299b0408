export const MIB = 1024 * 1024;

/** The largest file that a snapshot takes, and the largest ignored one. The verdict counts on a rewind up to these. */
export const MAX_FILE_BYTES = 32 * MIB;
export const MAX_IGNORED_FILE_BYTES = MIB;
