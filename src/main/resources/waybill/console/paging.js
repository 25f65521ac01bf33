// Pages of a list, and the way back to one. A cursor leads only forward, so this tab remembers the page before each.

import { html, number, url } from './parts.js';

const scrolled = new Map();
let lastList = null;

/** `from` in the address counts the rows of the pages before. */
export function pager(view, fields, { items, next }) {
  const here = url(view, fields);
  const from = Number(fields.from) || 0;
  const following = url(view, { ...fields, cursor: next, from: from + items.length });
  const previous = fields.cursor && sessionStorage.getItem(`before ${here}`);
  lastList = here;
  return next || fields.cursor ? html`<p class="buttons pager">
    ${fields.cursor ? html`<a href=${url(view, { ...fields, cursor: '', from: '' })}>First page</a>` : ''}
    ${previous ? html`<a href=${previous}>Previous page</a>` : ''}
    <span class="empty">${items.length ? `Rows ${number(from + 1)} to ${number(from + items.length)}` : 'No more rows'}</span>
    ${next ? html`<a href=${following} @click=${() => sessionStorage.setItem(`before ${following}`, here)}>Next page</a>` : ''}
  </p>` : '';
}

export const backToList = () => lastList ? html`<p class="back"><a href=${lastList}>Back to the list</a></p>` : '';

/** The browser cannot restore the position itself, since a view is empty until its data has come. */
export const rememberScroll = address => scrolled.set(address, scrollY);

export const restoreScroll = address => scrollTo(0, scrolled.get(address) ?? 0);
