// Everything that has a text as its id, correlation id or ordering key.

import { get, page } from '../api.js';
import { code, empty, facts, failure, html, letterLink, limits, messageLink, names, number, several, table, url, when } from '../parts.js';
import { waybills } from './lists.js';

const LONGEST_KEY = 200;

/** A key's messages come first, so that those of one millisecond stay in its order. */
function listsFor(text) {
  const ofKey = [['ordering key', { orderingKey: text, finished: true }], ['ordering key', { orderingKey: text }]];
  return [...new Blob([text]).size <= LONGEST_KEY ? ofKey : [], ['correlation id', { correlationId: text }], ['id', { id: text }]];
}

const line = ({ exchange, queue, messages, first }) => html`<section>
  <h2>${several(messages, 'message')} of this ordering key in ${code(queue)}, from the exchange ${code(exchange)}</h2>
  ${table(first, (entry, place) => place, {
    Message: ({ id, hasWaybill, deadLetterKey: key }) => key ? letterLink(key, id) : hasWaybill ? messageLink(id) : id ? code(id) : 'no id',
    State: entry => entry.dead ? 'Dead, and blocks the others' : entry.waitsFor ? html`Waits for ${messageLink(entry.waitsFor)}, which has not arrived`
      : entry === first[0] ? 'Has its turn' : 'Waits',
  })}
  ${messages > first.length ? empty(`And ${number(messages - first.length)} more.`) : ''}
</section>`;

const deadLetters = letters => table(letters, letter => letter.key, {
  Message: letter => letterLink(letter.key, letter.id),
  Queue: letter => code(letter.queue),
  Error: letter => failure(letter.error),
  Since: letter => when(letter.deadAt),
});

const more = ({ foundBy, filter }) =>
  html`<p><a href=${url('messages', filter)}>All ${filter.orderingKey ? `${filter.finished ? '' : 'un'}finished ` : ''}messages with this ${foundBy}</a></p>`;

export default {
  title: 'Search',
  needs: 'read',
  async load({ q = '', exchange }) {
    // Space at either end may be a slip, or a part of what another publisher has chosen.
    const texts = [...new Set([q, q.trim()])].filter(Boolean);
    if (!texts.length) {
      throw new Error('Type an id, a correlation id or an ordering key into the search field.');
    }
    const [lists, dead, keys] = await Promise.all([
      texts.flatMap(listsFor).map(async ([foundBy, filter]) => ({ foundBy, filter, ...await page('messages', filter) })),
      texts.map(id => page('dead-letters', { id })),
      texts.map(orderingKey => get('lines', { orderingKey, exchange })),
    ].map(calls => Promise.all(calls)));
    const byId = new Map(lists.flatMap(({ foundBy, items }) => items.map(waybill => [waybill.id, { ...waybill, foundBy }])));
    const items = [...byId.values()].sort((a, b) => Date.parse(a.acceptedAt) - Date.parse(b.acceptedAt));
    const own = items.flatMap(waybill => waybill.deliveries.map(delivery => delivery.deadLetterKey));
    const letters = dead.flatMap(found => found.items).filter(letter => !own.includes(letter.key));
    const lines = keys.flatMap(found => found.items);
    if (items.length === 1 && items[0].foundBy !== 'ordering key' && !letters.length && !lines.length) {
      location.replace(url('message', { id: items[0].id }));
    }
    return { items, letters, lines, longer: lists.filter(list => list.next), moreLetters: dead.some(found => found.next), exchanges: keys[0].exchanges };
  },
  render: ({ items, letters, lines, longer, moreLetters, exchanges }, { q }) => html`
    ${lines.map(line)}
    ${items.length ? html`<section><h2>Messages, in the order of acceptance</h2>${waybills(items)}${longer.map(more)}</section>` : ''}
    ${letters.length ? html`<section><h2>Dead letters with this id</h2>${deadLetters(letters)}
      ${moreLetters ? html`<p><a href=${url('dead-letters', { id: letters[0].id })}>All of them</a></p>` : ''}</section>` : ''}
    <section>
      <h2>${items.length + letters.length + lines.length ? 'What was searched for' : 'Nothing was found for'} ${code(q)}</h2>
      ${facts([
        ['Searched', html`The ids, correlation ids and ordering keys of the messages that Waybill has accepted and not yet forgotten; the ids of
          dead letters; and the ordering keys that wait at ordered queues, from the default exchange
          and ${names(exchanges.filter(Boolean))}. The text must match exactly.${limits('exchanges', 'queues')}`],
        ['Not searched', 'Other publishers’ correlation ids, their messages that are handled or still on RabbitMQ, the ordering key of a mended copy that went to the back of its queue, and any payload.'],
      ])}
    </section>`,
};
