// The Core Web Vitals of this load, from the entries that Chrome keeps from its start.

const LONG_TASK = 50;
const SHIFT_GAP = 1000;
const SHIFT_WINDOW = 5000;
const PAINT_PATIENCE = 2000;

/**
 * @param {string} type
 * @returns {any[]}
 */
function entriesOf(type) {
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type, buffered: true });
  const entries = observer.takeRecords();
  observer.disconnect();
  return entries;
}

/**
 * @param {() => unknown} holds
 * @param {number} patience In milliseconds.
 */
async function waitUntil(holds, patience) {
  for (const end = performance.now() + patience; !holds() && performance.now() < end;) {
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  return Boolean(holds());
}

/** Waits until a new frame has been laid out. */
function frameDrawn() {
  let drawn = false;
  requestAnimationFrame(() => { drawn = true; });
  return waitUntil(() => drawn, PAINT_PATIENCE);
}

/** @param {number} deadline In milliseconds from the start of the navigation. */
function loaded(deadline) {
  return waitUntil(() => document.readyState === 'complete', deadline - performance.now());
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} size
 */
function largest(items, size) {
  return items.toSorted((a, b) => size(b) - size(a)).at(0);
}

/**
 * The worst burst of layout shifts.
 * @param {number} firstInput
 */
function layoutShift(firstInput) {
  /** @type {any[][]} */
  const bursts = [];
  // Setting the viewport's size counts as input, which would excuse the first shifts.
  for (const shift of entriesOf('layout-shift').filter((entry) => !entry.hadRecentInput || entry.startTime < firstInput)) {
    const burst = bursts.at(-1);
    if (burst && shift.startTime - burst.at(-1).startTime < SHIFT_GAP && shift.startTime - burst[0].startTime < SHIFT_WINDOW) burst.push(shift);
    else bursts.push([shift]);
  }
  const total = (/** @type {any[]} */ burst) => burst.reduce((sum, shift) => sum + shift.value, 0);
  const worst = largest(bursts, total) ?? [];
  return { value: total(worst), place: placeOf(largest(worst, (shift) => shift.value)?.sources[0]?.node) };
}

/** @param {number} firstPaint */
function blockingTime(firstPaint) {
  const excess = entriesOf('longtask').map((task) => task.startTime + task.duration - Math.max(task.startTime, firstPaint) - LONG_TASK);
  const scripts = entriesOf('long-animation-frame').flatMap((frame) => frame.scripts);
  const longest = largest(scripts.filter((script) => script.startTime + script.duration > firstPaint), (script) => script.duration);
  return {
    value: excess.reduce((sum, millis) => sum + Math.max(millis, 0), 0),
    place: { element: longest?.sourceURL || 'html', html: longest?.sourceFunctionName },
  };
}

async function metrics() {
  // A paint is reported only once it has reached the screen.
  await waitUntil(() => entriesOf('largest-contentful-paint').length > 0, PAINT_PATIENCE);
  const firstPaint = performance.getEntriesByName('first-contentful-paint', 'paint').at(0);
  if (!firstPaint) return null;
  // The page may answer its first paint with a change, which counts as a shift only in the frame after.
  await frameDrawn();
  await frameDrawn();
  const paint = entriesOf('largest-contentful-paint').at(-1) ?? firstPaint;
  const firstInput = entriesOf('first-input').at(0)?.startTime ?? Infinity;
  return {
    // Chrome looks for no larger paint after a key is pressed.
    interrupted: firstInput < entriesOf('navigation')[0].loadEventStart,
    paint: { value: paint.startTime, place: placeOf(paint.element) },
    shift: layoutShift(firstInput),
    blocking: blockingTime(firstPaint.startTime),
  };
}
