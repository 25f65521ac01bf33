// A dead letter, and once it is replayed, mended or discarded, what its record says has become of it.

import { caller, get, ifGone, may } from '../api.js';
import { loadContents, showContents } from '../contents.js';
import { cures, routeOf } from '../cures.js';
import { backToList } from '../paging.js';
import { badge, code, empty, facts, failure, html, messageLink, stateOf, timeline, url, whenAndDate } from '../parts.js';

const trace = ({ trace: text }) => html`<section><h2>The last failure</h2>${text
  ? html`<pre tabindex="0">${text}</pre>`
  : empty(may('operate') ? 'There is no trace: nothing was thrown, or it was not kept.' : 'Only an operator may read its trace.')}</section>`;

const whileDead = letter => [
  ['Error', failure(letter.error)],
  ['Exchange', code(letter.exchange)],
  ['Routing key', code(letter.routingKey)],
  ['Attempts', letter.attempts],
  ['Died', whenAndDate(letter.deadAt)],
];

const afterwards = delivery => delivery ? [
  ['Replaced by', delivery.replacedBy && messageLink(delivery.replacedBy)],
  ['Last error', delivery.lastError && failure(delivery.lastError)],
] : [['Outcome', 'Not known: its queue has taken it back, and no consumer of Waybill’s has started on it.']];

export default {
  title: 'Dead letter',
  needs: 'read',
  async load({ key = '' }, before) {
    if (!/^[\w-]+$/.test(key)) {
      throw new Error('This address names no dead letter.');
    }
    const outcome = await get(`${routeOf({ key })}/outcome`);
    const stored = outcome.deadLetter;
    return { ...outcome, letter: stored && (before?.letter?.deadAt === stored.deadAt ? before.letter : await loadContents(routeOf(stored)).catch(ifGone)) };
  },
  render: ({ id, hasWaybill, queue, letter, delivery, timeline: events }) => html`
    ${backToList()}
    <section>
      <div class="heading">
        <h2>${id ? code(id) : 'A message with no id'} ${badge(letter ? 'dead' : delivery ? stateOf(delivery) : 'replayed')}</h2>
        ${letter ? cures(letter) : ''}
      </div>
      ${facts([
        ['Queue', code(queue)],
        ...letter ? whileDead(letter) : afterwards(delivery),
        ['Waybill', hasWaybill ? html`<a href=${url('message', { id })}>Show its waybill</a>` : `None: another publisher sent it, or it has expired${caller.limited ? ', or this token does not see its exchange' : ''}.`],
      ])}
    </section>
    ${letter ? html`${trace(letter)}${showContents(letter)}` : ''}
    ${events.length ? timeline(events) : ''}`,
};
