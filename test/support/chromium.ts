// For the tests, the benchmark and the screenshots.
import { chromium } from "playwright-core";

export const CHROMIUM = process.env.CHROMIUM ?? Bun.which("chromium") ?? Bun.which("chromium-browser") ?? undefined;

/** It can look up no name, so it reaches nothing but this machine. `other.test` is this machine too, but no secure context. */
export const launchChromium = () =>
  chromium.launch({
    executablePath: CHROMIUM,
    args: [
      "--host-resolver-rules=MAP other.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      "--no-proxy-server",
      "--disable-gpu",
      "--disable-software-rasterizer",
    ],
  });
