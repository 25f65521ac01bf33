import { caller, get, ifGone, may } from '../api.js';
import { loadContents, showContents } from '../contents.js';
import { cures, routeOf } from '../cures.js';
import { backToList } from '../paging.js';
import { badge, code, empty, facts, failure, html, keyLink, limits, messageLink, none, stateOf, states, table, timeline, url, whenAndDate } from '../parts.js';

/** The bytes are in the outbox until the confirm, and later in a dead letter, or for a time among those that are kept. */
async function contentsOf(waybill, before) {
  // A message that is pending at first sight is mostly confirmed a moment later.
  const held = ['scheduled', 'parked', before && 'pending'].includes(waybill.state);
  const key = waybill.deliveries.find(delivery => delivery.deadLetterKey)?.deadLetterKey;
  const kept = may('read') && caller.keepsPayloads && waybill.state === 'confirmed' && !key
    && (await get('messages', { state: 'confirmed', id: waybill.id })).items.length > 0;
  if (!may('read') || !(held || kept || key)) {
    return null;
  }
  const route = routeOf(held || kept ? waybill : { key });
  // They can go between two calls; the next load then agrees with the waybill again.
  return before?.contents?.route === route ? before.contents : loadContents(route, held || kept ? `${route}/properties` : route).catch(ifGone);
}

const deliveries = waybill => table(waybill.deliveries, delivery => delivery.queue, {
  Queue: delivery => code(delivery.queue),
  State: ({ state, replacedBy, repeat, deadLetterExchange: exchange, deadLetterKey: key }) => html`${badge(stateOf({ state, replacedBy }))}
    ${repeat ? 'earlier, so this repeat has not run' : ''} ${replacedBy ? html`by ${messageLink(replacedBy)}` : ''}
    ${exchange === null ? '' : html`to the exchange ${code(exchange)}`} ${key && may('read') ? html`<a href=${url('dead-letter', { key })}>Dead letter</a>` : ''}`,
  'Waits behind': waybill.deliveries.some(delivery => delivery.blockedBy) && (({ blockedBy }) => blockedBy ? messageLink(blockedBy) : '–'),
  Attempts: delivery => delivery.attempts,
  'Next attempt': waybill.deliveries.some(delivery => delivery.nextAttemptAt) && (({ nextAttemptAt: at }) => at ? whenAndDate(at) : '–'),
  'Last error': delivery => failure(delivery.lastError),
  Actions: may('operate') && waybill.deliveries.some(delivery => delivery.deadLetterKey)
    && (({ deadLetterKey: key }) => key ? cures({ key, id: waybill.id }) : ''),
});

export default {
  title: 'Message',
  async load({ id = '' }, before) {
    if (!/^[A-Za-z0-9][\w.:@=+~-]{0,199}$/.test(id)) {
      throw new Error('No message can have that id. An id is 1 to 200 of A-Z a-z 0-9 . _ : @ = + ~ -, and starts with a letter or digit.');
    }
    const waybill = await get(routeOf({ id }));
    return { waybill, contents: await contentsOf(waybill, before) };
  },
  render: ({ waybill, contents }) => html`
    ${backToList()}
    <section>
      <div class="heading"><h2>${code(waybill.id)} ${states(waybill)}</h2>${['parked', 'scheduled'].includes(waybill.state) ? cures(waybill) : ''}</div>
      ${facts([
        ['Waits for', waybill.waitingFor],
        ['Due', waybill.nextAttemptAt && whenAndDate(waybill.nextAttemptAt)],
        ['Mended copy of', waybill.replaces && html`<a href=${url('search', { q: waybill.replaces })}>${code(waybill.replaces)}</a>`],
        ['Replaced by', waybill.replacedBy && messageLink(waybill.replacedBy)],
        ['Exchange', code(waybill.exchange)],
        ['Routing key', code(waybill.routingKey)],
        ['Type', waybill.type],
        ['Correlation id', waybill.correlationId],
        ['Ordering key', waybill.orderingKey && keyLink(waybill)],
        ['Waits behind', waybill.blockedBy && messageLink(waybill.blockedBy)],
        ['Not watched for loss', waybill.notWatched],
        ['Accepted', whenAndDate(waybill.acceptedAt)],
        [waybill.state === 'parked' ? 'Error' : 'An earlier attempt’s error', waybill.lastError && failure(waybill.lastError)],
      ])}
    </section>
    <section><h2>Deliveries</h2>${waybill.deliveries.length ? html`${deliveries(waybill)}${limits('queues')}` : none('No consumer of Waybill’s has started on it.', 'queues')}</section>
    ${timeline(waybill.timeline)}
    ${contents ? showContents(contents) : ''}
    ${!contents && may('read') && waybill.state !== 'pending' ? empty('Its headers and payload are shown only until RabbitMQ confirms the message, in a dead letter, and for waybill.payload-retention.') : ''}`,
};
