// Finding the elements that a step names.

/**
 * @typedef {object} Query An api.Element, and what it is wanted for.
 * @property {string} [role]
 * @property {string} [name]
 * @property {string} [text]
 * @property {string} [within]
 * @property {string} [css]
 * @property {'click' | 'point' | 'fill' | 'select' | 'check' | 'upload' | 'read' | 'see' | 'miss'} purpose
 */

/** @typedef {{node: ViewNode, rank: number, scope?: Span}} Match */

/** What counts against a match, worst first. Only the matches with the least against them are kept. */
const Demerit = { partOfWithin: 32, partOfText: 16, unsuitable: 8, unnamed: 4, inBackground: 2, nameDiffersInCase: 1 };
const MOST_LISTED = 5;

/** @type {Partial<Record<Query['purpose'], (node: ViewNode) => boolean>>} */
const SUITS = {
  click: (node) => lineage(node).some((up) => isControl(up.el) || looksClickable(up)),
  point: (node) => lineage(node).some((up) => isControl(up.el) || looksClickable(up)),
  fill: ({ el }) => isTextField(fieldOf(el)) || isEditor(fieldOf(el)) || isKeySink(el),
  select: ({ el }) => fieldOf(el).matches('select, [role=combobox], [role=listbox], [aria-haspopup]'),
  check: ({ el }) => checkedState(fieldOf(el)) !== null,
  upload: ({ el }) => isControl(fieldOf(el)),
  read: ({ el }) => valueOf(el) !== null,
};

/** @type {{query: Query, node: ViewNode} | null} The single match of the last search, which the next action takes. */
let held = null;
/** The revision of the page at that search. */
let heldAt = 0;

/**
 * The field that an element stands for: a label's control, or the editor or switch around it.
 * @param {Element} el
 */
function fieldOf(el) {
  const field = closest(el, (up) => isControl(up) || up instanceof HTMLLabelElement);
  return (field instanceof HTMLLabelElement ? field.control : field) ?? el;
}

/**
 * @param {View} view
 * @param {Query} query
 * @returns {Match[]}
 */
function bestMatches(view, query) {
  const seeing = query.purpose === 'see' || query.purpose === 'miss';
  let matches = view.nodes.filter((node) => !node.hidden && fitsMarkup(node, query)).map((node) => ({ node, rank: 0 }));
  if (query.text) matches = withText(view, matches, query);
  if (query.name) matches = withName(view, matches, query);
  matches = matches.filter(({ node }) => (seeing || query.purpose === 'read' || node.style.pointerEvents === 'none' ? isVisible(node) : isLaidOut(node)));
  if (query.text || query.name) matches = innermost(matches);
  if (query.within) matches = withSurroundings(view, matches, tidy(query.within));
  if (seeing) return matches;
  const modal = matches.length > 1 ? view.nodes.findLast((node) => node.el.matches(':modal, [aria-modal=true]') && isVisible(node)) : undefined;
  for (const match of matches) {
    if (SUITS[query.purpose]?.(match.node) === false) match.rank += Demerit.unsuitable;
    if ((modal && !encloses(modal.el, match.node.el)) || closest(match.node.el, (up) => up.matches('[inert], [aria-hidden=true]'))) match.rank += Demerit.inBackground;
  }
  const best = matches.reduce((least, { rank }) => Math.min(least, rank), Infinity);
  return matches.filter(({ rank }) => rank === best);
}

/**
 * @param {ViewNode} node
 * @param {Query} query
 */
function fitsMarkup(node, { role, css }) {
  if (css && !node.el.matches(css)) return false;
  if (!role || roleOf(node) === role) return true;
  return role === 'clickable' ? looksClickable(node) : role === 'button' && isFileInput(node.el);
}

/**
 * @param {View} view
 * @param {Match[]} matches
 * @param {Query} query
 */
function withText(view, matches, query) {
  const text = tidy(query.text);
  // Text that must be absent is looked for in any case, since to overlook it would be a false pass.
  const spans = view.occurrences(text, query.purpose === 'miss');
  return matches.filter(({ node }) => spansIn(node, spans).length > 0)
    .map(({ node, rank }) => ({ node, rank: rank + (view.textOf(node).length === text.length ? 0 : Demerit.partOfText) }));
}

/**
 * A name matches whole, never in part: "Save" is not "Save and delete". What has no name goes by its text.
 * @param {View} view
 * @param {Match[]} matches
 * @param {Query} query
 */
function withName(view, matches, query) {
  const wanted = tidy(query.name);
  const plain = plainName(wanted);
  return matches.flatMap(({ node, rank }) => {
    const own = nameOf(node);
    const name = own || (node.end - node.start <= 2 * wanted.length + 16 ? view.textOf(node) : '');
    if (!own) rank += Demerit.unnamed;
    if (name === wanted) return [{ node, rank }];
    const alike = [name, tidy(node.el.getAttribute('placeholder'))].some((other) => other && plainName(other) === plain);
    return alike ? [{ node, rank: rank + Demerit.nameDiffersInCase }] : [];
  });
}

/**
 * Of nested matches, keeps the inner one, unless it is just the caption of the outer one.
 * @param {Match[]} matches
 */
function innermost(matches) {
  const named = new Set(matches.filter(({ rank }) => !(rank & Demerit.unnamed)).map(({ node }) => node));
  const kept = matches.filter(({ node }) => named.has(node) || !lineage(node).some((up) => named.has(up)));
  const outer = new Set(kept.flatMap(({ node }) => lineage(node.parent).filter((up) => isControl(node.el) || !isControl(up.el) || !up.name)));
  const inner = kept.filter(({ node }) => !outer.has(node));
  const remaining = new Set(inner.map(({ node }) => node));
  return inner.filter(({ node }) => !lineage(node.parent).some((up) => remaining.has(up)));
}

/**
 * @param {View} view
 * @param {Match[]} matches
 * @param {string} within
 */
function withSurroundings(view, matches, within) {
  const around = surroundings(view, within);
  const found = matches.flatMap(({ node, rank }) => {
    const surrounding = around(node);
    return surrounding ? [{ node, scope: surrounding.scope, rank: rank + (surrounding.exact ? 0 : Demerit.partOfWithin) }] : [];
  });
  const scopes = found.map(({ scope }) => scope).sort((a, b) => a.start - b.start);
  const holdsNearer = (/** @type {Span} */ scope) => scopes.slice(firstIndex(scopes, ({ start }) => start >= scope.start), firstIndex(scopes, ({ start }) => start >= scope.end))
    .some((other) => holds(scope, other) && !holds(other, scope));
  return found.filter(({ scope }) => !holdsNearer(scope));
}

/**
 * Looks for an element, and holds it if there is exactly one.
 * @param {Query} query
 */
function find(query) {
  const invalid = objection(query);
  if (invalid) return { invalid };
  const view = recentView();
  let matches = bestMatches(view, query);
  if (matches.length === 0 && query.purpose === 'upload') matches = hiddenFileInputs(view, query);
  if (matches.length === 0 && query.purpose === 'see') revealOnScroll(view, query);
  held = matches.length === 1 ? { query, node: matches[0].node } : null;
  heldAt = revision;
  return {
    count: matches.length,
    rank: matches[0]?.rank ?? 0,
    origin: self.origin,
    box: revision === picturedAt ? heldBox() : null,
    alert: matches.some(({ node }) => lineage(node).some((up) => roleOf(up) === 'alert')),
    listed: matches.length === 1 && query.purpose !== 'miss' ? [] : (matches.length > 0 ? matches.map(({ node }) => node) : lookalikes(view, query)).slice(0, MOST_LISTED).map((node) => sketch(view, node)),
  };
}

/** @param {Query} query */
function objection({ role, css, name, text, within }) {
  if (role && !KNOWN_ROLES.has(role)) return `"${role}" is not an ARIA role; write one such as button, link or textbox`;
  if ([name, text, within].some((words) => words && !tidy(words))) return 'name, text and within must hold more than white space';
  try {
    if (css) document.createElement('p').matches(css);
  } catch {
    return `"${css}" is not a CSS selector`;
  }
  return '';
}

/**
 * @param {View} view
 * @param {Query} query
 * @returns {Match[]}
 */
function hiddenFileInputs(view, query) {
  if (query.text || query.within) return [];
  const nodes = [...document.querySelectorAll('input[type=file]')].map((el) => ({ ...view.nodes[0], el, content: [], end: 0, role: undefined, name: undefined }));
  const matches = nodes.filter((node) => fitsMarkup(node, query)).map((node) => ({ node, rank: Demerit.unsuitable }));
  return query.name ? withName(view, matches, query) : matches;
}

/**
 * Some pages keep their content transparent until it is scrolled to.
 * @param {View} view
 * @param {Query} query
 */
function revealOnScroll(view, query) {
  const words = tidy(query.text ?? query.name);
  const waiting = words ? view.nodes.find((node) => node.faded && !node.hidden && tidy(node.el.textContent).includes(words)) : undefined;
  if (!waiting || inViewport(waiting.el.getBoundingClientRect())) return;
  waiting.el.scrollIntoView({ block: 'center', behavior: 'instant' });
  dropView();
}

/**
 * What the author may have meant.
 * @param {View} view
 * @param {Query} query
 */
function lookalikes(view, query) {
  const words = tidy(query.name ?? query.text).toLowerCase();
  if (!words || query.purpose === 'miss') return [];
  const controls = view.nodes.filter((node) => {
    const name = CONTROL_ROLES.has(roleOf(node)) ? nameOf(node).toLowerCase() : '';
    return name.length > 2 && (name.includes(words) || words.includes(name)) && isVisible(node);
  });
  return controls.length > 0 ? controls : view.occurrences(words, true).slice(0, MOST_LISTED).map((span) => view.holder(span));
}

/**
 * Enough about an element to recognise it in a message. Nothing is cut short here: half a secret could not be redacted.
 * @param {View} view
 * @param {ViewNode} node
 */
function sketch(view, node) {
  const around = lineage(node.parent).find((up) => view.textOf(up).length > view.textOf(node).length);
  return {
    role: roleOf(node) || node.el.localName,
    name: nameOf(node) || view.textOf(node),
    around: around && around.end - around.start < 400 ? view.textOf(around) : '',
  };
}

/** The element that the last search found, if it is still in the document. */
function heldElement() {
  return held?.node.el.isConnected ? held.node.el : null;
}

/** Where the held element is, as shares of the viewport, if it is in view. */
function heldBox() {
  const box = held?.node.el.isConnected ? (held.node.standIn ?? held.node.el).getBoundingClientRect() : null;
  if (!box || self !== top || !inViewport(box)) return null;
  const [x, y] = [Math.max(box.left / innerWidth, 0), Math.max(box.top / innerHeight, 0)];
  return { x, y, width: Math.min(box.right / innerWidth, 1) - x, height: Math.min(box.bottom / innerHeight, 1) - y };
}
