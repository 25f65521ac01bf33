// The overview of a token that is limited to some exchanges and queues, which may not see the counts over everything.

import { caller, get } from '../api.js';
import { code, facts, html, number, url } from '../parts.js';
import { findingsList } from './overview.js';

const MOST_COUNTED = 100;

const countOf = ({ items, next }) => `${number(items.length)}${next ? ' or more' : ''}`;

export default {
  title: 'Overview',
  about: 'This token has only a part of Waybill, and every view shows that part.',
  needs: 'read',
  async load() {
    const limit = MOST_COUNTED;
    const [{ findings }, queues, scheduled, pending] = await Promise.all([get('findings'), get('queues', { limit: 500 }),
      ...['scheduled', 'pending'].map(state => get('messages', { state, limit }))]);
    return { findings, queues: queues.items, scheduled, pending };
  },
  render({ findings, queues, scheduled, pending }) {
    const names = list => list.length ? list.map(name => html`${code(name)} `) : 'None';
    return html`
      ${findingsList(findings)}
      <section><h2>Its part</h2>${facts([
        ['Exchanges', names(caller.exchanges)],
        ['Queues', names(queues.map(queue => queue.name))],
        ['Its ids start with', caller.idPrefix && code(caller.idPrefix)],
        ['Scheduled', html`<a href=${url('scheduled')}>${countOf(scheduled)}</a>`],
        ['Pending', html`<a href=${url('pending')}>${countOf(pending)}</a>`],
        ['The oldest waits for', pending.items[0]?.waitingFor],
      ])}</section>`;
  },
};
