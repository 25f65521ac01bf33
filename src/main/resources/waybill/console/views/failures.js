// Parked messages and dead letters: filters, the groups by cause, and the list.

import { get, may, page } from '../api.js';
import { notice, refresh } from '../actions.js';
import { NOUNS, bulkButtons } from '../bulk.js';
import { cures } from '../cures.js';
import { filterForm, filtersOf } from '../filters.js';
import { pager } from '../paging.js';
import { code, empty, failure, html, letterLink, messageLink, none, number, several, table, url, when } from '../parts.js';

const MOST_GROUPS = 1000;
const GROUPS_SHOWN = 20;

let lastCensus;

/** Adds up the pages of /api/failures. The first count shows its progress; a later one replaces it when done. */
async function count(census, fields, signal) {
  const started = Date.now();
  const groups = new Map();
  let cursor;
  census.freshUntil = Infinity;
  try {
    do {
      const found = await get('failures', { ...fields, cursor });
      for (const group of found.items) {
        const key = JSON.stringify([group.queue, group.cause]);
        groups.set(key, { ...group, key, count: group.count + (groups.get(key)?.count ?? 0) });
      }
      cursor = groups.size < MOST_GROUPS && found.next;
      if (!census.done || !cursor) {
        Object.assign(census, { groups: [...groups.values()].sort((a, b) => b.count - a.count), done: !cursor, partial: !!found.next, error: null });
        refresh();
      }
    } while (cursor && !signal.aborted);
  } catch (error) {
    census.error = error;
  }
  census.freshUntil = Date.now() + 10 * (Date.now() - started);
}

function byCause(source, filters, { groups, done, partial, error }) {
  const total = several(groups.reduce((sum, group) => sum + group.count, 0), NOUNS[source]);
  const only = group => ({ ...filters, ...(group.queue !== null && { queue: group.queue }), cause: group.cause });
  return html`<section>
    <div class="heading">
      <h2>${done ? `${partial ? 'The oldest ' : ''}${total}, by cause` : `Counting: ${total} so far`}</h2>
      ${may('operate') && groups.length > 1 ? bulkButtons('all', source, filters) : ''}
    </div>
    ${error ? html`<p class="finding">The count is stale. ${error.message}</p>` : ''}
    ${table(groups.slice(0, GROUPS_SHOWN), group => group.key, {
      Cause: group => html`<a href=${url(source, only(group))}>${group.cause}</a>`,
      Queue: source !== 'parked' && (group => code(group.queue)),
      Count: group => number(group.count),
      Actions: may('operate') && (group => bulkButtons('group', source, only(group))),
    })}
    ${groups.length > GROUPS_SHOWN ? empty(`And ${several(groups.length - GROUPS_SHOWN, 'rarer cause')}; filter to see them.`) : ''}
  </section>`;
}

const list = (source, items) => table(items, item => item.key ?? item.id, {
  Message: item => item.key ? letterLink(item.key, item.id) : messageLink(item.id),
  Queue: source !== 'parked' && (item => code(item.queue)),
  'Routing key': item => code(item.routingKey),
  Error: item => failure(item.error ?? item.lastError),
  Since: item => when(item.deadAt ?? item.timeline.at(-1).at),
  Actions: may('operate') && (item => cures(item)),
});

const view = (title, about, source, route, fixed) => ({
  title,
  about,
  needs: 'read',
  form: fields => filterForm(source, filtersOf(fields), source === 'parked' ? ['queue'] : []),
  async load(fields, before, signal) {
    const found = await page(route, { ...fixed, ...filtersOf(fields), cursor: fields.cursor, limit: 25 });
    // The last count of this list stays up meanwhile, so that the rows are where they were when it was left.
    const address = url(source, filtersOf(fields));
    const census = before?.census ?? { groups: [], ...(lastCensus?.address === address && lastCensus.changes === notice.changes && lastCensus), address, freshUntil: 0 };
    lastCensus = census;
    if (census.freshUntil < Date.now() || (census.freshUntil < Infinity && census.changes !== notice.changes)) {
      census.changes = notice.changes;
      count(census, { source, ...filtersOf(fields) }, signal);
    }
    return { ...found, census };
  },
  render({ items, next, uncollected, census }, fields) {
    const filters = filtersOf(fields);
    return html`
      ${uncollected ? html`<p class="finding">${number(uncollected)} more are still on RabbitMQ and are not listed yet.</p>` : ''}
      ${uncollected === null ? empty('Any that are still on RabbitMQ are neither listed nor counted.') : ''}
      ${items.length || fields.cursor ? html`
        ${byCause(source, filters, census)}
        <section><h2>Oldest first</h2>${list(source, items)}${pager(source, fields, { items, next })}</section>`
      : html`<section>${none(Object.keys(filters).length ? `No ${NOUNS[source]} matches these filters.` : `There are no ${NOUNS[source]}s.`,
        source === 'parked' ? 'exchanges' : 'queues')}</section>`}`;
  },
});

export const parked = view('Parked', 'RabbitMQ did not take these, however often they were sent. Each is kept until it is replayed or discarded.', 'parked', 'messages', { state: 'parked' });
export const deadLetters = view('Dead letters', 'A queue’s consumer gave up on these, or RabbitMQ lost them. Each is kept until it is replayed or discarded.', 'dead-letters', 'dead-letters', {});
