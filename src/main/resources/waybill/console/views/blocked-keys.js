// The ordering keys that a parked message or a dead letter blocks.

import { may, page } from '../api.js';
import { cures } from '../cures.js';
import { pager } from '../paging.js';
import { code, empty, html, keyLink, messageLink, number, table, url, when } from '../parts.js';

const blocker = ({ blockedBy, deadLetterKey: key }) =>
  key ? html`<a href=${url('dead-letter', { key })}>${blockedBy ? code(blockedBy) : 'no id'}</a>` : blockedBy ? messageLink(blockedBy) : 'no id';

export default {
  title: 'Blocked keys',
  about: 'The later messages of each of these ordering keys wait until its first is replayed or discarded.',
  needs: 'read',
  load: ({ queue, cursor }) => page('blocked-keys', { queue, cursor }),
  render: ({ items, next }, fields) => html`<section>${items.length ? html`
    ${table(items, key => key.deadLetterKey ?? `${key.queue} ${key.exchange} ${key.orderingKey}`, {
      'Ordering key': key => keyLink(key.orderingKey),
      Where: key => key.queue === null ? 'Parked in the outbox' : html`Dead in ${code(key.queue)}`,
      'Blocked by': blocker,
      Waiting: key => number(key.waiting),
      Since: key => when(key.since),
      Actions: may('operate') && (key => key.queue !== null && !key.deadLetterKey
        ? 'Waits for room among the dead letters'
        : cures({ key: key.deadLetterKey, id: key.blockedBy })),
    })}` : empty('No ordering key is blocked.')}${pager('blocked-keys', fields, { items, next })}</section>`,
};
