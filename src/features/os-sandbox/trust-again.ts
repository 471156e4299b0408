import type { PluginSession } from "../../agent/plugin.ts";
import { isRecordedAsTrusted, recordTrust } from "../../settings/trust.ts";
import { messageOf } from "../../system/errors.ts";
import { isInside } from "../../system/paths.ts";
import type { ConversationContext } from "../feature.ts";

const ANSWER_TIMEOUT_MS = 600_000;

/** Withdraws the folder's trust, now and for later starts, unless someone who is there gives it again. */
export async function askForTrustAgain(
  conversation: ConversationContext,
  session: PluginSession,
  what: string,
): Promise<void> {
  const { settings, isTrusted } = conversation;
  const { cwd, dirs } = settings;
  const trusted = isTrusted();
  const { approvals, attendant } = session.services;
  const above = settings.trust.above?.filter((folder) => isTrusted(folder)) ?? [];
  const writable = above.filter((folder) => session.permissions.roots.some((root) => isInside(root, folder)));
  const trustAgain = conversation.withdrawTrust();
  const recorded: string[] = [];
  for (const folder of [...writable, cwd])
    if (await isRecordedAsTrusted({ ...settings, cwd: folder }).catch(() => false)) recorded.push(folder);
  const save = async (record: true | "ask"): Promise<void> => {
    try {
      for (const folder of recorded) await recordTrust(dirs, folder, record);
    } catch (error) {
      session.warn(`trust.json was not changed: ${messageOf(error)}`);
    }
  };
  await save("ask");
  if (!trusted && !above.length) return;
  const signal = AbortSignal.any([
    AbortSignal.timeout(ANSWER_TIMEOUT_MS),
    ...(session.run ? [session.run.signal] : []),
  ]);
  const options = [
    { value: "no", label: "Do not trust it", description: "Its hooks stop running" },
    { value: "yes", label: "Trust it again" },
  ];
  const answer = await approvals.inTurn(signal, () =>
    attendant.ask({ title: `${what} Do you still trust ${cwd}?`, options }, signal),
  );
  if (answer !== "yes")
    return session.warn(`${cwd} is no longer trusted. To trust it again, run: ama permissions trust`);
  trustAgain();
  await save(true);
}
