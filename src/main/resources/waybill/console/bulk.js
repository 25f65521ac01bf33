// Replaying and discarding all messages that match.

import { all, post } from './api.js';
import { ask, button } from './actions.js';
import { describe } from './filters.js';
import { go, html, number, several } from './parts.js';

export const NOUNS = { parked: 'parked message', 'dead-letters': 'dead letter', confirmed: 'confirmed message' };

const LEFT_OUT = {
  discarded: 'discarded in that queue', replaced: 'replaced by a mended copy', dead: 'dead in that queue', unfinished: 'not yet finished there',
  notBound: 'not matched by its bindings', forAnotherQueue: 'mended for another queue',
};

export function leftOut(job) {
  const reasons = Object.entries(job.leftOut ?? {}).map(([reason, count]) => `${number(count)} ${LEFT_OUT[reason]}`);
  return reasons.length ? `Left out: ${reasons.join(', ')}.` : '';
}

async function othersRunning(source) {
  const running = (await Promise.all([all('replays'), all('discards')])).flat().filter(job => job.state === 'running' && job.source === source);
  return running.length ? html`<p class="finding">${running.length === 1 ? 'Another replay or discard' : `${running.length} other replays or discards`} of
    ${NOUNS[source]}s ${running.length === 1 ? 'is' : 'are'} still running, and may take some of these.</p>` : '';
}

/** Counts, asks and starts. The job is bound to the time of the count, so it takes no more than was shown. */
async function plan({ route, verb, kind, explanation, perSecond }, source, filters, more = {}) {
  const [counted, warning] = await Promise.all([post(route, JSON.stringify({ source, ...filters, ...more, dryRun: true })), othersRunning(source)]);
  if (!counted.matched) {
    throw new Error(`There is nothing to ${verb.toLowerCase()}. ${leftOut(counted)}`);
  }
  const bounds = { ...counted.filters, ...(counted.toQueue && { countedAt: counted.startedAt }) };
  return ask(`${verb} ${several(counted.matched, NOUNS[source])}?`, html`
    ${warning}
    <p>${explanation} ${leftOut(counted)}</p>
    ${counted.uncollected && source === 'dead-letters' ? html`<p>${number(counted.uncollected)} more are still on RabbitMQ, and are not included.</p>` : ''}
    ${describe({ ...counted.filters, toQueue: counted.toQueue })}
    <label>Messages a second <input type="number" name="perSecond" value=${perSecond} min="1" max="100000" required></label>`,
  verb, kind, async answer => {
    const job = await post(route, JSON.stringify({ source, ...bounds, ...more, ...answer }));
    go('replays');
    return `Started on ${several(job.matched, NOUNS[source])}.`;
  });
}

const REPLAY = { route: 'replays', verb: 'Replay', kind: 'primary', perSecond: 200, explanation: 'Each gets all its attempts again. One that fails them comes back to this list.' };
const DISCARD = { route: 'discards', verb: 'Discard', kind: 'danger', perSecond: 2000, explanation: 'They are deleted and cannot be brought back.' };
const SEND_AGAIN = { ...REPLAY, verb: 'Send', explanation: 'The queue’s consumer runs each of them, though it may have handled them before.' };

export const bulkButtons = (scope, source, filters) => html`<span class="buttons">
  ${button(`Replay ${scope}`, () => plan(REPLAY, source, filters), 'primary')}
  ${button(`Discard ${scope}`, () => plan(DISCARD, source, filters, { all: true }))}
</span>`;

export const sendAgain = filters => button('Send again…', async () => ask('Send them again to which queue?', html`
  <label>Queue <select name="toQueue" required>
    <option value="">Choose one</option>${(await all('queues')).map(({ name }) => html`<option value=${name}>${name}</option>`)}
  </select></label>
  <label class="check"><input type="checkbox" name="ignoreBindings" value="true"> Also those that its bindings do not match</label>
  <label class="check"><input type="checkbox" name="includeUnfinished" value="true"> Also those that it has yet to finish, which may then run twice</label>
  <label class="check"><input type="checkbox" name="repeatEffects" value="true"> Even if it is transactional, so that its effects happen twice</label>`,
'Count them', 'primary', target => plan(SEND_AGAIN, 'confirmed', filters, target)), 'primary');
