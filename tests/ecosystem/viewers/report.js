// Usage: node report.js CHROMIUM FILE [STEP...]
// Opens an HTML report, takes each step as a user would, and prints as JSON what the page shows at first and after each.
// A step is a JSON array: the name of one of the actions below, and its arguments.

const { chromium } = require('playwright-core');
const { pathToFileURL } = require('node:url');

/** The point at these shares of an element's width, and so many pixels from its top. */
async function pointIn(page, selector, share, y) {
  const box = await page.locator(selector).boundingBox();
  return [box.x + box.width * share, box.y + y];
}

const actions = {
  select: (page, id, value) => page.selectOption(`#${id}`, value),
  fill: async (page, id, text) => {
    await page.fill(`#${id}`, text);
    await page.locator(`#${id}`).blur();
  },
  check: (page, id) => page.check(`#${id}`),
  button: (page, name) => page.getByRole('button', { name, exact: true }).first().click(),
  hover: async (page, share, row) => page.mouse.move(...(await pointIn(page, '#graph', share, 18 * row + 9))),
  zoom: async (page, share, row) => page.mouse.click(...(await pointIn(page, '#graph', share, 18 * row + 9))),
  drag: async (page, from, to) => {
    await page.mouse.move(...(await pointIn(page, '#timeline', from, 9)));
    await page.mouse.down();
    await page.mouse.move(...(await pointIn(page, '#timeline', to, 9)));
    await page.mouse.up();
  },
  keys: async (page, ...keys) => {
    await page.focus('#graph');
    for (const key of keys) await page.keyboard.press(key);
  },
  back: (page) => page.goBack(),
  reload: (page) => page.reload(),
  dark: (page) => page.emulateMedia({ colorScheme: 'dark' }),
  screenshot: (page, path) => page.screenshot({ path }),
};

/** Runs in the page. */
async function look() {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  do await painted(); while (document.querySelector('#heading').textContent.startsWith('Loading'));
  const text = (id) => document.getElementById(id).innerText;
  const rows = (id) => Array.from(document.querySelectorAll(`#${id} tr`), (row) =>
    Array.from(row.cells, (cell) => cell.querySelector('span')?.title || cell.textContent));
  return {
    milliseconds: performance.now() - (window.lastInput ?? 0),
    ...Object.fromEntries(['heading', 'selection', 'caveats', 'matched', 'details', 'threads'].map((id) => [id, text(id)])),
    functions: rows('functions'),
    neighbours: rows('neighbours'),
    state: Object.fromEntries(new URLSearchParams(location.hash.slice(1))),
    hasGraph: document.getElementById('graph').checkVisibility(),
    fits: document.documentElement.scrollWidth <= innerWidth && document.documentElement.scrollHeight <= innerHeight,
    background: getComputedStyle(document.body).backgroundColor,
    isPlanted: 'planted' in window,
  };
}

async function main(executablePath, file, ...steps) {
  const browser = await chromium.launch({ executablePath, args: ['--disable-background-networking'] });
  const page = await browser.newPage({ viewport: { width: 1280, height: 680 } });
  const faults = [];
  page.on('pageerror', (error) => faults.push(String(error)));
  page.on('console', (message) => faults.push(message.text()));
  page.on('request', (request) => request.isNavigationRequest() || faults.push(request.url()));
  await page.addInitScript(() => addEventListener('pointerup', () => (window.lastInput = performance.now()), true));
  await page.goto(pathToFileURL(file).href);
  const shown = [await page.evaluate(look)];
  for (const [name, ...values] of steps.map((step) => JSON.parse(step))) {
    await actions[name](page, ...values);
    shown.push(await page.evaluate(look));
  }
  await browser.close();
  if (faults.length > 0) throw new Error(faults.join('\n'));
  console.log(JSON.stringify(shown));
}

main(...process.argv.slice(2));
