import { savedStore, t } from "../kit/index.ts";

const ASK_AGAIN_MS = 5000;

/** The server is wherever the page came from. Nothing else can name it. */
export const ADDRESS = new URL(".", location.href).href;

/** Not a cookie, which every other port of the host would get too. */
export const token = savedStore("token", "");

/** Takes a link from `ama web`, or the code in it. */
export async function signIn(linkOrCode: string): Promise<void> {
  const code = /sign-in\/(\w+)/.exec(linkOrCode)?.[1] ?? linkOrCode.trim();
  const response = await fetch(`${ADDRESS}api/sign-in`, { method: "POST", body: code }).catch(() => undefined);
  if (response?.ok) return token.set((await response.json()).token);
  if (response?.status === 401)
    throw new Error(
      t(
        "That link has been used, or has expired. Run “ama web” for a new one.",
        "该链接已使用或已过期。请运行“ama web”获取新链接。",
      ),
    );
  throw new Error(
    response?.status === 403 ? await response.text() : t("The server cannot be reached.", "无法连接服务器。"),
  );
}

/** A browser is not told why its socket failed, so the token is tried another way, for as long as that lasts. */
export async function signOutIfRefused(isLost: () => boolean): Promise<void> {
  while (isLost()) {
    const request = {
      method: "POST",
      headers: { authorization: `Bearer ${token.get()}` },
      body: '{"type":"get_server"}',
    };
    const response = await fetch(`${ADDRESS}api/rpc`, request).catch(() => undefined);
    if (response?.status === 401 && isLost()) return token.set("");
    await new Promise((resolve) => setTimeout(resolve, ASK_AGAIN_MS));
  }
}
