// Usage: node speedscope.js CHROMIUM FILE...
// Opens each file in speedscope, saves what it first shows as FILE.png, and prints as JSON, for
// each file and each profile in it, the rows of the Sandwich view: [total, self, name].

const { chromium } = require('playwright-core');
const { pathToFileURL } = require('node:url');

const viewer = pathToFileURL(require.resolve('speedscope/dist/release/index.html')).href;

async function look(page, file) {
  await page.goto(viewer);
  await page.setInputFiles('input[type=file]', file);
  await page.getByText('Sandwich').waitFor();
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  await page.screenshot({ path: `${file}.png` });
  await page.getByText('Sandwich').click();

  // With several profiles, the toolbar says "name (1/2)", and n goes to the next.
  const place = page.locator('span > span').filter({ hasText: /^\(\d+\/\d+\)$/ });
  const [first, count] = (await place.count()) ? (await place.innerText()).match(/\d+/g).map(Number) : [1, 1];
  const profiles = {};
  for (let step = 0; step < count; step++) {
    let name = '';
    if (count > 1) {
      const expected = `(${((first - 1 + step) % count) + 1}/${count})`;
      await place.filter({ hasText: expected }).waitFor();
      name = (await place.locator('..').innerText()).replace(expected, '').trim();
    }
    const rows = page.locator('table > tr:visible');
    await rows.first().waitFor();
    profiles[name] = await rows.evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent)));
    await page.keyboard.press('n');
  }
  return profiles;
}

async function main(executablePath, ...files) {
  const browser = await chromium.launch({
    executablePath,
    args: ['--enable-unsafe-swiftshader', '--disable-quic', '--disable-background-networking',
      '--disable-component-update', '--disable-sync'],
  });
  try {
    // The table draws only the rows that fit.
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
    page.setDefaultTimeout(120000);
    const shown = {};
    for (const file of files) shown[file] = await look(page, file);
    console.log(JSON.stringify(shown));
  } finally {
    await browser.close();
  }
}

main(...process.argv.slice(2));
