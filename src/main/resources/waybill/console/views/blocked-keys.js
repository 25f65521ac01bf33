// The ordering keys that a parked message or a dead letter blocks.

import { may, page } from '../api.js';
import { cures } from '../cures.js';
import { pager } from '../paging.js';
import { code, html, keyLink, letterLink, messageLink, none, number, table, when } from '../parts.js';

const blocker = ({ blockedBy, deadLetterKey: key }) => key ? letterLink(key, blockedBy) : blockedBy ? messageLink(blockedBy) : 'no id';

export default {
  title: 'Blocked keys',
  about: 'The later messages of each of these ordering keys wait until its first is replayed or discarded.',
  needs: 'read',
  load: ({ queue, cursor }) => page('blocked-keys', { queue, cursor }),
  render: ({ items, next }, fields) => html`<section>${items.length ? html`
    ${table(items, key => key.deadLetterKey ?? `${key.queue} ${key.exchange} ${key.orderingKey}`, {
      'Ordering key': keyLink,
      Exchange: key => code(key.exchange),
      Where: key => key.queue === null ? 'Parked in the outbox' : html`Dead in ${code(key.queue)}`,
      'Blocked by': blocker,
      Waiting: key => number(key.waiting),
      Since: key => when(key.since),
      Actions: may('operate') && (key => key.queue !== null && !key.deadLetterKey
        ? 'Waits for room among the dead letters'
        : cures({ key: key.deadLetterKey, id: key.blockedBy })),
    })}` : none('No ordering key is blocked.', 'exchanges', 'queues')}${pager('blocked-keys', fields, { items, next })}</section>`,
};
