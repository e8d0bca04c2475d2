// Drives the viewer in real Chromium, with software WebGL, against the real daemon.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, afterEach, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { PNG } from "pngjs";
import { Client } from "../../web-viewer/client/dist/index.js";
import { startDaemon } from "../support/daemon.mjs";

/** Only a hang takes this long, even on a loaded machine. */
const PATIENCE_MS = 120_000;
const POLL_MS = 50;
/** The first is Chromium without its windows and menus, which cost processor time even when nobody sees them. */
const PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
const FLAGS = [
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  "--disable-gpu-compositing",
  "--disable-background-networking",
];
/** The layout of a desktop, drawn in 320 × 240 pixels. */
const SCREEN = { viewport: { width: 1280, height: 960 }, deviceScaleFactor: 0.25 };

/** Resolves to the first result of `read` that passes `test`. */
export async function until(read, test) {
  for (const giveUpAt = Date.now() + PATIENCE_MS; ; await sleep(POLL_MS)) {
    const value = await read();
    if (test(value)) return value;
    assert(Date.now() < giveUpAt, `${test} never held; the last value was ${JSON.stringify(value).slice(0, 200)}`);
  }
}

export async function launchChromium(flags = FLAGS) {
  const onPath = PROGRAMS.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert(executablePath, "Chromium is not on PATH. Install it, or name it in CHROMIUM.");
  // It takes over a second to load, and the test in Firefox shares this file.
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath, args: flags });
}

/**
 * Gives the tests of a suite one daemon and one browser. A test fails if any of its pages threw. Each test's first
 * plain page is the same tab, whose caches let the viewer start sooner.
 */
export function useViewer(daemonOptions) {
  const views = [];
  let worldCount = 0;
  let tab;
  const bench = {
    /** Flat by default, with grass at y = -1. Resolves to a handle, whose `nameOrId` is the name. */
    async createWorld(settings) {
      const { name } = await bench.client.createWorld({
        name: `world-${++worldCount}`,
        generator: "layers",
        ...settings,
      });
      return bench.client.world(name);
    },

    /** The same, but 32 voxels a side, which is much quicker to show. */
    createYard: (settings) => bench.createWorld({ bounds: YARD, ...settings }),

    /** Opens a page on `link`, the fields of the address after #, without waiting for it. */
    async visit(link, { url = `${bench.daemon.url}/`, ...ownPage } = {}) {
      const { browser = bench.browser, ...contextOptions } = ownPage;
      const isTabFit = Object.keys(ownPage).length === 0 && !views.some((view) => view.page === tab);
      const page = isTabFit ? tab : await browser.newPage({ ...SCREEN, ...contextOptions });
      const view = new View(page);
      views.push(view);
      await page.goto(`${url}#${new URLSearchParams({ quality: "lowest", ...link })}`);
      return view;
    },

    async open(world, link, options) {
      const view = await bench.visit({ world: world.nameOrId, ...link }, options);
      await view.settled();
      return view;
    },
  };

  before(async () => {
    [bench.daemon, bench.browser] = await Promise.all([startDaemon(daemonOptions), launchChromium()]);
    bench.client = new Client(bench.daemon.url);
    tab = await bench.browser.newPage(SCREEN);
  });
  afterEach(async () => {
    const closing = views.splice(0);
    await Promise.all(closing.map(({ page }) => (page === tab ? tidy(page, bench.daemon) : page.close())));
    assert.deepEqual(
      closing.flatMap((view) => view.errors),
      [],
    );
  });
  after(() => Promise.all([bench.browser?.close(), bench.daemon?.close()]));
  return bench;
}

async function tidy(tab, daemon) {
  await tab.unrouteAll({ behavior: "ignoreErrors" });
  for (const event of ["pageerror", "console", "request", "websocket"]) tab.removeAllListeners(event);
  await tab.goto(`${daemon.url}/icon.svg`);
  await tab.evaluate(() => sessionStorage.clear());
  await tab.setViewportSize(SCREEN.viewport);
}

/** Runs in the page. It takes two frames for a change to show as work. */
export async function settlesSoon(revision) {
  for (let frame = 0; frame < 60; frame++) {
    await new Promise(requestAnimationFrame);
    const { ariaBusy, dataset } = document.getElementById("view");
    if (frame > 0 && ariaBusy === "false" && dataset.revision === String(revision ?? dataset.revision ?? ""))
      return true;
  }
  return false;
}

/** One page of the viewer. */
class View {
  errors = [];

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.errors.push(error.stack));
    page.on(
      "console",
      (message) =>
        /Content Security Policy|GL_INVALID|WebGL: INVALID|Unable to compile/.test(message.text()) &&
        this.errors.push(message.text()),
    );
  }

  /** Waits until everything is loaded and drawn, at `revision` if that is given. */
  settled(revision) {
    // Playwright's own waiting looks only twice a second. A page that is being replaced is asked again.
    const isSettled = () => this.page.evaluate(settlesSoon, revision).catch((error) => error.message);
    return until(isSettled, (answer) => answer === true);
  }

  /** Changes some fields of the address, as a user might. */
  async follow(change) {
    await this.page.evaluate((fields) => {
      const link = new URLSearchParams(location.hash.slice(1));
      for (const [name, value] of Object.entries(fields)) link.set(name, value);
      const followed = new Promise((done) => addEventListener("hashchange", () => done(), { once: true }));
      location.hash = link.toString();
      return followed;
    }, change);
    await this.settled();
  }

  /** Waits until the address has these fields. */
  reachesLink(fields) {
    const read = () => Object.fromEntries(new URLSearchParams(new URL(this.page.url()).hash.slice(1)));
    return until(read, (link) => Object.entries(fields).every(([name, value]) => link[name] === String(value)));
  }

  /** Waits until the camera, as the address gives it, passes `test({at, look})`. */
  cameraReaches(test) {
    const read = () => {
      const link = new URLSearchParams(new URL(this.page.url()).hash.slice(1));
      return { at: link.get("at")?.split(",").map(Number), look: link.get("look")?.split(",").map(Number) };
    };
    return until(read, (camera) => camera.at && test(camera));
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  clickCenter(button = "left") {
    const { width, height } = this.page.viewportSize();
    return this.page.mouse.click(width / 2, height / 2, { button });
  }

  says(text) {
    return this.page.getByText(text).first().waitFor();
  }

  /** The canvas alone, without what lies over it. */
  async picture() {
    const url = await this.page.evaluate(() => document.getElementById("view").toDataURL());
    return new Picture(url);
  }

  pictureBecomes(test) {
    return until(() => this.picture(), test);
  }
}

export class Picture {
  constructor(url) {
    const { width, height, data } = PNG.sync.read(Buffer.from(url.split(",")[1], "base64"));
    Object.assign(this, { width, height, data });
  }

  at(x, y) {
    const start = 4 * (Math.floor(y) * this.width + Math.floor(x));
    return [this.data[start], this.data[start + 1], this.data[start + 2]];
  }

  get center() {
    return this.at(this.width / 2, this.height / 2);
  }

  /** The pixels that pass `test(color, x, y)`. */
  count(test) {
    let count = 0;
    for (let y = 0; y < this.height; y++)
      for (let x = 0; x < this.width; x++) count += Number(test(this.at(x, y), x, y));
    return count;
  }

  countDifferent(other, tolerance = 0) {
    return this.count((color, x, y) => other.at(x, y).some((channel, i) => Math.abs(channel - color[i]) > tolerance));
  }
}

export const YARD = { min: [-16, -8, -16], max: [15, 23, 15] };
export const RED_BLOCK = { name: "ruby", color: "#e01010" };
export const isRed = ([r, g, b]) => r > 70 && r > 2.5 * g && r > 2.5 * b;
export const isGreen = ([r, g, b]) => g > r + 10 && g > b + 10;
/** What the view named "gaps" shows in place of the sky. */
export const isBackground = ([r, g, b]) => r === 255 && g === 0 && b === 255;
/** The middle of the screen is on the top of voxel (0, -1, 0). */
export const ABOVE_ORIGIN = { at: "0.5,12,4.87", look: "0,-70", mode: "fly" };
