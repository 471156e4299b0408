import { plainHost } from "../../system/network/hosts.ts";

const LINK_LOCAL = /^169\.254\.\d+\.\d+$|^\[fe[89ab][\da-f]:/;
/** The clouds' metadata services that lie outside those ranges, and their names. */
const METADATA = [
  /^(?:100\.100\.100\.200|168\.63\.129\.16|192\.0\.0\.192)$/,
  /^\[(?:fd00:ec2:|fd20:ce::254\]|fd00:42::42\]|fd00:c1::a9fe:|fd00:a9fe:a9fe:)/,
  /^(?:metadata(?:\.google\.internal|\.goog|\.tencentyun\.com)?|instance-data(?:\..+\.internal)?)$/,
];

/** Whether whoever asks this host may be given the machine's credentials. It takes a URL's `hostname`. */
export const handsOutCredentials = (hostname: string): boolean =>
  [LINK_LOCAL, ...METADATA].some((pattern) => pattern.test(plainHost(hostname)));

/** Where a name leads: the addresses that may be tried, or the one that has to be judged as a call of its own. */
export function destinationsOf(url: URL, addresses: readonly string[]): { open: URL[] } | { guarded: URL } {
  const all = addresses.map((address) => {
    const direct = new URL(url);
    direct.hostname = address.includes(":") ? `[${address.replace(/%.*/, "")}]` : address;
    return direct;
  });
  const open = all.filter(({ hostname }) => !handsOutCredentials(hostname));
  return all[0] && !open.length ? { guarded: all[0] } : { open };
}
