// The overview of a token that is limited to some exchanges and queues, which may not see the counts over everything.

import { caller, get } from '../api.js';
import { code, facts, html, names, number, url } from '../parts.js';
import { findingsList } from './overview.js';

const MOST_COUNTED = 100;

/** The findings are needed most while Redis is away, when no list can be read. */
const list = state => get('messages', { state, limit: MOST_COUNTED }).catch(() => null);

const count = (state, found) => found ? html`<a href=${url(state)}>${number(found.items.length)}${found.next ? ' or more' : ''}</a>` : 'Not known now';

export default {
  title: 'Overview',
  about: 'This token has only a part of Waybill, and every view shows that part.',
  needs: 'read',
  async load() {
    const [{ findings }, scheduled, pending] = await Promise.all([get('findings'), list('scheduled'), list('pending')]);
    return { findings, scheduled, pending };
  },
  render: ({ findings, scheduled, pending }) => html`
    ${findingsList(findings)}
    <section><h2>Its part</h2>${facts([
      ['Exchanges', caller.exchanges.length ? names(caller.exchanges) : 'This token sees no exchanges, and so no outbox.'],
      ['Queues', caller.queues.length ? names(caller.queues) : 'This token sees no queues, and so no deliveries or dead letters.'],
      ['Its ids start with', caller.idPrefix && code(caller.idPrefix)],
      ['Scheduled', count('scheduled', scheduled)],
      ['Pending', count('pending', pending)],
      ['The oldest waits for', pending?.items[0]?.waitingFor],
    ])}</section>`,
};
