// The journey in Stagehand, with its cache of actions.
import assert from 'node:assert';
import { Stagehand } from '@browserbasehq/stagehand';
import { z } from 'zod';
import { contextOptions, launchOptions } from '../buy.js';
import { describe, journey, selectorOf, statement } from './journey.js';

const stagehand = new Stagehand({
  env: 'LOCAL',
  disableAPI: true,
  verbose: 0,
  disablePino: true,
  cacheDir: `${process.env.HOME}/stagehand`,
  model: { modelName: 'openai/scripted', apiKey: 'unused', baseURL: `${process.env.MODEL_URL}/stagehand`, openaiEndpointFormat: 'chat' },
  localBrowserLaunchOptions: { ...launchOptions, headless: true, viewport: contextOptions.viewport, args: ['--no-sandbox'] },
});

/**
 * Stagehand's wait fails when the page that it began on is replaced, and is then begun again.
 * @param {import('@browserbasehq/stagehand').Page} page
 * @param {string} text
 * @returns {Promise<void>}
 */
async function waitFor(page, text, triesLeft = 5) {
  try {
    await page.waitForSelector(selectorOf(text), { state: 'attached', timeout: 5000 });
  } catch (error) {
    if (triesLeft === 0) throw error;
    await waitFor(page, text, triesLeft - 1);
  }
}

await stagehand.init();
try {
  const [page] = stagehand.context.pages();
  await page.goto(`${contextOptions.baseURL}/login`);
  for (const step of journey) {
    if ('check' in step) {
      const { holds } = await stagehand.extract(`whether ${statement(step.check)}`, z.object({ holds: z.boolean() }));
      assert(holds, step.check);
      continue;
    }
    const { verb, value, leadsTo } = step;
    const { success, message } = await stagehand.act(`${verb} ${describe(step)}${value ? ' with %value%' : ''}`, { variables: value ? { value } : undefined });
    assert(success, message);
    if (leadsTo) await waitFor(page, leadsTo);
  }
} finally {
  await stagehand.close();
}
// Whatever timers it has left are not waited for.
process.exit();
