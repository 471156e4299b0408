import "./app.css";
import { type ReactNode, useEffect, useLayoutEffect, useState } from "react";
import { Boundary, language, Toasts, useStore } from "../kit/index.ts";
import { route } from "../link/routes.ts";
import { Server, ServerContext } from "../link/server.ts";
import { token } from "../link/token.ts";
import { theme } from "./settings.tsx";
import { Shell } from "./shell.tsx";
import { SignIn } from "./sign-in.tsx";

export function App(): ReactNode {
  const [key, tongue, look, [view]] = [useStore(token), useStore(language), useStore(theme), useStore(route)];
  const [server, setServer] = useState<Server>();
  useLayoutEffect(() => {
    document.documentElement.lang = tongue === "zh" ? "zh-CN" : "en";
    document.documentElement.dataset.theme = look;
  }, [tongue, look]);
  useEffect(() => {
    const opened = key ? new Server(key) : undefined;
    setServer(opened);
    return () => opened?.close();
  }, [key]);
  // Texts are picked while drawing, so another language draws everything anew.
  return (
    <Boundary key={tongue}>
      {!key || view === "sign-in" ? <SignIn /> : <ServerContext value={server}>{server && <Shell />}</ServerContext>}
      <Toasts />
    </Boundary>
  );
}
