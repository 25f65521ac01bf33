// Lists of waybills: the messages in a state, and those of a correlation id or an ordering key.

import { caller, may, page } from '../api.js';
import { sendAgain } from '../bulk.js';
import { filterForm, filtersOf } from '../filters.js';
import { pager } from '../paging.js';
import { code, empty, html, messageLink, none, states, table, when } from '../parts.js';

export const waybills = items => table(items, waybill => waybill.id, {
  Message: waybill => messageLink(waybill.id),
  'Found by': items.some(waybill => waybill.foundBy) && (waybill => waybill.foundBy),
  Exchange: new Set(items.map(waybill => waybill.exchange)).size > 1 && (waybill => code(waybill.exchange)),
  'Routing key': waybill => code(waybill.routingKey),
  State: states,
  'Waits for': items.some(waybill => waybill.waitingFor) && (waybill => waybill.waitingFor ?? '–'),
  Accepted: waybill => when(waybill.acceptedAt),
  Due: items.some(waybill => waybill.nextAttemptAt) && (waybill => waybill.nextAttemptAt ? when(waybill.nextAttemptAt) : '–'),
});

const inState = (state, title, about, without, action = () => '') => ({
  title,
  about,
  needs: 'read',
  form: fields => filterForm(state, filtersOf(fields), without),
  load: fields => page('messages', { state, ...filtersOf(fields), cursor: fields.cursor }),
  render({ items, next }, fields) {
    const filters = filtersOf(fields);
    if (state === 'confirmed' && !caller.keepsPayloads) {
      return html`<section>${empty(html`None is kept. The setting ${code('waybill.payload-retention')} keeps them for a time.`)}</section>`;
    }
    return html`<section>
      ${items.length ? html`<div class="heading"><h2>Earliest first</h2>${action(filters)}</div>${waybills(items)}`
      : none(Object.keys(filters).length ? `No ${state} message matches these filters.` : `No ${state} message is stored.`, 'exchanges')}
      ${pager(state, fields, { items, next })}
    </section>`;
  },
});

export const scheduled = inState('scheduled', 'Scheduled', 'These are sent when their time has come.', ['queue', 'error', 'code']);
export const pending = inState('pending', 'Pending', 'RabbitMQ has yet to confirm these.', ['queue']);
export const confirmed = inState('confirmed', 'Confirmed', 'RabbitMQ has taken these. They are kept for a time, so that a queue can get them again.', [],
  filters => may('operate') ? sendAgain(filters) : '');

export const matching = {
  title: 'Messages',
  needs: 'read',
  load: ({ from, ...fields }) => page('messages', fields),
  render: ({ items, next }, fields) => html`<section>
    <h2>${fields.orderingKey ? `The ${fields.finished ? '' : 'un'}finished messages of the ordering key` : 'The messages with the correlation id'}
      ${code(fields.orderingKey ?? fields.correlationId ?? '')}</h2>
    ${items.length ? waybills(items) : none('There are no more that have a waybill.', 'exchanges')}
    ${pager('messages', fields, { items, next })}
  </section>`,
};
