// How each browser starts. Both are the system's own, so nothing is downloaded.
// playwright-core stays at 1.64: later ones send a command that Firefox 153 (ESR) does not know.
import { chromium, firefox } from "playwright-core";

// Left alone, Firefox asks its maker's servers for settings and add-ons.
const OFFLINE = {
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "network.captive-portal-service.enabled": false,
  "dom.push.connection.enabled": false,
};

/** Each starts its browser, with animations off.
 * @type {Record<string, () => Promise<import("playwright-core").Browser>>} */
export const launchers = {
  chromium: () =>
    chromium.launch({
      executablePath: process.env.CHROMIUM,
      args: ["--force-prefers-reduced-motion"],
    }),
  firefox: () =>
    firefox.launch({
      channel: "moz-firefox", // an unpatched Firefox, driven through WebDriver BiDi
      executablePath: process.env.FIREFOX,
      firefoxUserPrefs: {
        ...OFFLINE,
        "ui.prefersReducedMotion": 1,
        "dom.ipc.processPrelaunch.enabled": false, // spare processes only slow the start
        "security.fileuri.strict_origin_policy": true, // as a user has it
      },
    }),
};
