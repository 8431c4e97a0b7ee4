// What the journey costs Chromium alone: a fresh context for each test, its pages, real input, and a picture
// after each action. Nothing is searched for, waited for, fenced, checked, masked or kept.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync } from 'node:fs';

const { CHROME, HOME, PICTURES, SHOP_URL, SHOP_PASSWORD, TESTS } = process.env;
const flags = [...process.argv.slice(2), '--remote-debugging-pipe', `--user-data-dir=${mkdtempSync(`${HOME}/bare-`)}`];
const chrome = spawn(String(CHROME), flags, { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'], detached: true });
const [commands, replies] = /** @type {import('node:net').Socket[]} */ (chrome.stdio.slice(3));
process.on('exit', () => process.kill(-Number(chrome.pid), 'SIGKILL'));

const heard = new EventEmitter();
let unfinished = '';
replies.setEncoding('utf8').on('data', (chunk) => {
  const messages = (unfinished + chunk).split('\0');
  unfinished = messages.pop() ?? '';
  for (const message of messages.map((text) => JSON.parse(text))) heard.emit(String(message.id ?? message.sessionId + message.method), message);
});

let lastID = 0;

/**
 * @param {string} method
 * @param {object} params
 * @param {string} [sessionId]
 * @returns {Promise<any>}
 */
async function call(method, params, sessionId) {
  commands.write(`${JSON.stringify({ id: ++lastID, method, params, sessionId })}\0`);
  const [{ result, error }] = await once(heard, String(lastID));
  if (error || result.exceptionDetails) throw new Error(`${method}: ${JSON.stringify(error ?? result)}`);
  return result;
}

/** @typedef {(method: string, params: object) => Promise<any>} Send */
/** @typedef {{act: (send: Send) => Promise<unknown>, loads: boolean}} Action */

/** @type {(send: Send, selector: string, use: string) => Promise<any>} */
const onElement = async (send, selector, use) => (await send('Runtime.evaluate', { expression: `{ const el = document.querySelector('${selector}'); ${use} }`, returnByValue: true })).result.value;

/** @type {(selector: string, method: string, params: object) => Action} */
const focusAnd = (selector, method, params) => ({ act: (send) => onElement(send, selector, 'el.focus()').then(() => send(method, params)), loads: false });

/** @type {(selector: string, text: string) => Action} */
const fill = (selector, text) => focusAnd(selector, 'Input.insertText', { text });

/** @type {(selector: string, loads?: boolean) => Action} */
const click = (selector, loads = true) => ({
  loads,
  async act(send) {
    const { x, y, width, height } = await onElement(send, selector, 'el.scrollIntoViewIfNeeded(); el.getBoundingClientRect().toJSON()');
    const mouse = { x: x + width / 2, y: y + height / 2, button: 'left', clickCount: 1 };
    await Promise.all(['mousePressed', 'mouseReleased'].map((type) => send('Input.dispatchMouseEvent', { type, ...mouse })));
  },
});

/** @type {Action[]} */
const journey = [
  { act: (send) => send('Page.navigate', { url: `${SHOP_URL}/login` }), loads: true },
  fill('#el-email', 'buyer@example.com'), fill('#el-password', String(SHOP_PASSWORD)), click('[action="/login"] button'),
  click('[value="Blue mug"]'), click('[value="Brass pen"]'), click('[href="/cart"]'), click('[href="/checkout"]'),
  focusAnd('#el-country', 'Input.dispatchKeyEvent', { type: 'char', text: 'P' }), fill('#el-note', 'Happy birthday'),
  click('[value^=Visa]', false), click('[action="/checkout"] button'),
];

async function buy() {
  const { browserContextId } = await call('Target.createBrowserContext', {});
  const { targetId } = await call('Target.createTarget', { url: 'about:blank', browserContextId, width: 1, height: 1 });
  const { sessionId } = await call('Target.attachToTarget', { targetId, flatten: true });
  await call('Page.enable', {}, sessionId);
  await call('Emulation.setDeviceMetricsOverride', { width: 1280, height: 800, deviceScaleFactor: 1, mobile: false }, sessionId);
  for (const { act, loads } of journey) {
    await Promise.all([loads && once(heard, `${sessionId}Page.loadEventFired`), act((method, params) => call(method, params, sessionId))]);
    if (PICTURES) await call('Page.captureScreenshot', { format: 'jpeg', quality: 60, optimizeForSpeed: true }, sessionId);
  }
  await call('Target.disposeBrowserContext', { browserContextId });
}

let left = Number(TESTS);
await Promise.all([1, 2].map(async () => {
  while (left-- > 0) await buy();
}));
process.exit();
