// The journey of ../buy.js, for the peers that take instructions in English. calls.go has the same for Assay.

/**
 * @typedef {object} Action
 * @property {'click' | 'fill' | 'select'} verb
 * @property {'button' | 'combobox' | 'link' | 'radio' | 'textbox'} role
 * @property {string} name
 * @property {string} [within] the product whose card holds the element
 * @property {string} [value]
 * @property {string} [leadsTo] a text of the page that it loads, since neither peer waits for a page by itself
 */

/** @type {(Action | {check: string})[]} */
export const journey = [
  { verb: 'fill', role: 'textbox', name: 'Email', value: 'buyer@example.com' },
  { verb: 'fill', role: 'textbox', name: 'Password', value: process.env.SHOP_PASSWORD },
  { verb: 'click', role: 'button', name: 'Sign in', leadsTo: 'Signed in as' },
  { check: 'My account' },
  { verb: 'click', role: 'button', name: 'Add to cart', within: 'Blue mug', leadsTo: 'Added Blue mug' },
  { verb: 'click', role: 'button', name: 'Add to cart', within: 'Brass pen', leadsTo: 'Added Brass pen' },
  { verb: 'click', role: 'link', name: 'Cart', leadsTo: 'Go to checkout' },
  { check: 'Total: $51.00' },
  { verb: 'click', role: 'link', name: 'Go to checkout', leadsTo: 'Pay now' },
  { verb: 'select', role: 'combobox', name: 'Country', value: 'Portugal' },
  { verb: 'fill', role: 'textbox', name: 'Gift note', value: 'Happy birthday' },
  { verb: 'click', role: 'radio', name: 'Visa ending in 4242' },
  { verb: 'click', role: 'button', name: 'Pay now', leadsTo: 'Order number' },
  { check: 'Thank you for your order' },
];

/** @type {(action: Action) => string} */
export const describe = ({ role, name, within }) => `the ${role} "${name}"${within ? ` of "${within}"` : ''}`;

/** @type {(text: string) => string} */
export const statement = (text) => `the page shows "${text}"`;

/** @type {(text: string) => string} */
export const selectorOf = (text) => `xpath=//body//*[contains(text(), "${text}")]`;
