// The journey in Midscene, with its cache of elements and its report. It uses instant actions, which need no planning.
import { existsSync } from 'node:fs';
import { PlaywrightAgent } from '@midscene/web/playwright/agent';
import { chromium } from 'playwright';
import { contextOptions, launchOptions } from '../buy.js';
import { describe, journey, selectorOf, statement } from './journey.js';

const { HOME, MODEL_URL } = process.env;
process.env.MIDSCENE_RUN_DIR = `${HOME}/midscene`;
const cached = existsSync(`${HOME}/midscene/cache/buy.cache.yaml`);

const browser = await chromium.launch(launchOptions);
const page = await browser.newPage(contextOptions);
await page.goto('/login');
const agent = new PlaywrightAgent(page, {
  cache: { id: 'buy' },
  // The journey waits for each page instead.
  waitAfterAction: 0,
  modelConfig: {
    MIDSCENE_MODEL_BASE_URL: `${MODEL_URL}/midscene`, MIDSCENE_MODEL_API_KEY: 'unused', MIDSCENE_MODEL_NAME: 'scripted', MIDSCENE_MODEL_FAMILY: 'gpt-5',
  },
});

/**
 * Midscene asks where an element is in a picture, which a scripted model cannot read. So the first run, which is not timed, tells it.
 * @param {string} description
 * @param {import('playwright').Locator} element
 * @returns {Promise<string>} the description
 */
async function pointOut(description, element) {
  if (!cached) {
    await element.scrollIntoViewIfNeeded();
    const { x, y, width, height } = await element.boundingBox();
    await fetch(`${MODEL_URL}/midscene/boxes/${encodeURIComponent(description)}`, { method: 'PUT', body: JSON.stringify([x, y, x + width, y + height].map(Math.round)) });
  }
  return description;
}

for (const step of journey) {
  if ('check' in step) {
    await agent.aiAssert(statement(step.check), undefined, { domIncluded: true });
    continue;
  }
  const { verb, role, name, within, value, leadsTo } = step;
  const scope = within ? page.getByRole('listitem').filter({ hasText: within }) : page;
  const element = await pointOut(describe(step), scope.getByRole(role, { name, exact: true }));
  await (verb === 'fill' ? agent.aiInput(element, { value }) : agent.aiTap(element));
  if (verb === 'select') await agent.aiTap(await pointOut(`the option "${value}"`, page.getByRole('option', { name: value })));
  if (leadsTo) await page.waitForSelector(selectorOf(leadsTo), { state: 'attached' });
}
await agent.destroy();
await browser.close();
