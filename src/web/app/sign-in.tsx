import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { Button, Callout, Code, Field, Input, t, useAction, useStore } from "../kit/index.ts";
import { go, route, to } from "../link/routes.ts";
import { signIn, token } from "../link/token.ts";

export function SignIn(): ReactNode {
  const [view, code, sessionId] = useStore(route);
  const [pasted, setPasted] = useState("");
  const { busy, error, run } = useAction();
  const follow = useEffectEvent((given: string) =>
    run(async () => {
      // A browser that is signed in already loses nothing by an old link.
      await signIn(given)
        .catch((failure: unknown) => token.get() || Promise.reject(failure))
        .finally(() => go(sessionId ? to.job(sessionId) : to.jobs, { replace: true }));
    }),
  );
  useEffect(() => void (view === "sign-in" && follow(code ?? "")), [view, code]);
  return (
    <main className="sign-in">
      <form
        className="ama-card ama-stack"
        onSubmit={(event) => {
          event.preventDefault();
          void run(() => signIn(pasted));
        }}
      >
        <img src="icon.svg" alt="" width={36} height={36} />
        <div>
          <h1>{t("Sign in to ama", "登录 ama")}</h1>
          <p className="ama-faint">
            {t(
              "Run this on the server. It gives a link that works once, for ten minutes.",
              "在服务器上运行以下命令，得到一个十分钟内有效的一次性链接。",
            )}
          </p>
        </div>
        <Code text="ama web --print" language="sh" />
        <Field label={t("Link or code", "链接或验证码")}>
          {(ties) => <Input {...ties} required value={pasted} onChange={setPasted} />}
        </Field>
        {error && <Callout tone="danger">{error}</Callout>}
        <Button type="submit" look="primary" busy={busy}>
          {t("Sign in", "登录")}
        </Button>
      </form>
    </main>
  );
}
