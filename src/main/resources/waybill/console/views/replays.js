// Bulk replays and discards, newest first.

import { all, caller, may, now, request } from '../api.js';
import { button } from '../actions.js';
import { NOUNS, leftOut } from '../bulk.js';
import { describe, filtersOf } from '../filters.js';
import { badge, empty, html, number, span, table, url, when } from '../parts.js';

const SHOWN = 100;

const cancel = job => button('Cancel', async () => {
  await request('DELETE', `${job.route}/${job.id}`);
  return 'Cancelled. What it had not reached is still listed.';
});

const what = ({ route, source, filters, toQueue }) => html`
  ${route === 'replays' ? 'Replay' : 'Discard'} of <a href=${url(source, filtersOf(filters))}>${NOUNS[source]}s</a>${describe({ ...filters, toQueue })}`;

function progress(job) {
  const { id, route, state, source, matched, done, failed, succeeded, rejected, died, startedAt, endedAt, waitingFor, lastError } = job;
  const left = Math.max(0, matched - done - failed);
  const rate = done / Math.max(1, ((Date.parse(endedAt) || now()) - Date.parse(startedAt)) / 1000);
  const notes = [
    state === 'running' && `${number(left)} left, at ${number(Math.round(rate * 10) / 10)} a second${rate && !waitingFor ? `: about ${span(left / rate)}` : ''}`,
    state === 'cancelled' && `${number(left)} not reached`,
    state === 'done' && left > 0 && `${number(left)} had gone or changed before their turn`,
    succeeded > 0 && `${number(succeeded)} ${source === 'parked' ? 'confirmed' : 'handled'}`,
    died > 0 && html`<a href=${url(source === 'parked' ? source : 'dead-letters', { afterReplay: id })}>${number(died)} failed again</a>`,
    rejected > 0 && `${number(rejected)} rejected to their queue’s own dead-letter exchange`,
    route === 'replays' && done > succeeded + rejected + died && `${number(done - succeeded - rejected - died)} with no outcome on record`,
    failed > 0 && `${number(failed)} not taken: ${lastError ?? 'their queue refused them'}`,
    waitingFor && `Stalled: ${waitingFor}`,
    leftOut(job),
  ];
  return html`<progress aria-label="Progress" max=${matched || 1} value=${done + failed}></progress>
    ${number(done)} of ${number(matched)} ${route === 'replays' ? 'sent' : 'discarded'} ${notes.filter(Boolean).map(note => html`<span class="failure">${note}</span>`)}`;
}

export default {
  title: 'Bulk actions',
  needs: 'read',
  async load() {
    const jobs = await Promise.all(['replays', 'discards'].map(async route => (await all(route)).map(job => ({ ...job, route, done: job.replayed ?? job.discarded }))));
    return jobs.flat().sort((a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt)).filter((job, place) => place < SHOWN || job.state === 'running');
  },
  render: jobs => html`<section>${jobs.length ? table(jobs, job => job.id, {
    Action: what,
    State: job => badge(job.waitingFor ? 'stalled' : job.state),
    Progress: progress,
    Started: job => when(job.startedAt),
    Actions: may('operate') && (job => job.state === 'running' ? cancel(job) : ''),
  }) : empty(`Nothing has been replayed or discarded in bulk lately${caller.limited ? ' with this token’s limits' : ''}. Start from Parked, Dead letters or Confirmed.`)}</section>`,
};
