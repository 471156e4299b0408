// For the tests, the benchmark and the screenshots.
import { chromium } from "playwright-core";

export const CHROMIUM = process.env.CHROMIUM ?? Bun.which("chromium") ?? Bun.which("chromium-browser") ?? undefined;

/** The address bar's pop-ups cost two seconds of processor for each window. The list takes the place of Playwright's own. */
const UNWANTED = [
  "WebUIOmniboxPopup",
  "WebUIOmniboxAimPopup",
  "WebUIOmniboxFullPopup",
  "HttpsUpgrades",
  "HttpsFirstBalancedModeAutoEnable",
  "DestroyProfileOnBrowserClose",
  "LensOverlay",
  "MediaRouter",
  "OptimizationHints",
  "PaintHolding",
  "Translate",
];

/** It can look up no name, so it reaches nothing but this machine. `other.test` is this machine too, but no secure context. */
export const launchChromium = () =>
  chromium.launch({
    executablePath: CHROMIUM,
    args: [
      "--host-resolver-rules=MAP other.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      "--no-proxy-server",
      "--disable-gpu",
      "--disable-software-rasterizer",
      `--disable-features=${UNWANTED.join()}`,
    ],
  });
