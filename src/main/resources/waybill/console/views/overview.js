import '../chart.js';
import { caller, get } from '../api.js';
import { badge, code, empty, facts, html, limits, messageLink, names, number, span, url } from '../parts.js';

const PLACES = {
  pending: url('pending'), parked: url('parked'), 'dead-letters': url('dead-letters'),
  missing: url('dead-letters', { code: 'missing' }), 'blocked-keys': url('blocked-keys'), queues: url('queues'),
};
const PROBLEMS_SHOWN = 4;
// The last line is drawn on top, so an idle service shows no red.
const CHARTS = {
  Publishing: [['parked', '--bad'], ['confirmed', '--good'], ['accepted', '--accent', true]],
  Consuming: [['dead', '--bad'], ['failed', '--warn'], ['handled', '--good']],
};

const sum = values => values.some(value => value === null) ? null : values.reduce((total, value) => total + value, 0);

/** The last step is still being counted, so it is left out. */
function chartsOf({ start, stepSeconds, counts }, minutes) {
  const shown = values => values.slice(-1 - minutes * 60 / stepSeconds, -1);
  const times = shown(counts.accepted.map((count, step) => Date.parse(start) / 1000 + step * stepSeconds));
  return Object.entries(CHARTS).map(([title, lines]) => ({
    title,
    times,
    summary: lines.map(([event]) => `${number(sum(shown(counts[event])))} ${event}`).join(', '),
    lines: lines.map(([label, colour, dashed]) => ({ label, colour, dashed, values: shown(counts[label]).map(count => count / stepSeconds) })),
  }));
}

function kindOfFinding(findings) {
  const { urgent, subject, cure } = findings[0];
  const problems = findings.map(finding => finding.problem);
  const rest = problems.slice(PROBLEMS_SHOWN);
  return html`<li class="finding ${urgent ? 'urgent' : ''}">
    <b>${problems.slice(0, PROBLEMS_SHOWN).join(' ')}</b> <span>${cure}</span>
    ${PLACES[subject] ? html`<a href=${PLACES[subject]}>Show ${subject.replace('-', ' ')}</a>` : ''}
    ${rest.length ? html`<details><summary>And ${number(rest.length)} more like that</summary>${rest.join(' ')}</details>` : ''}
  </li>`;
}

/** Those that have the same cure are one kind. */
export const findingsList = findings => html`<ul class="findings" aria-label="What is wrong">
  ${findings.length ? [...Map.groupBy(findings, ({ urgent, subject, cure }) => [urgent, subject, cure].join()).values()].map(kindOfFinding)
    : html`<li class="finding well"><b>Nothing is stuck${caller.limited ? ' in what this token sees' : ''}.</b>${limits('exchanges', 'queues')}</li>`}
</ul>`;

function way(counts, rates) {
  const figure = (value, label, href, kind = '') => href
    ? html`<a class="figure ${kind}" href=${href}><b>${number(value)}</b> ${label}</a>`
    : html`<span class="figure"><b>${number(value)}</b> ${label}</span>`;
  const step = (title, ...figures) => html`<li class="step"><h3>${title}</h3>${figures}</li>`;
  const arrow = event => html`<li class="arrow"><b>${number(rates.counts[event].at(-2) / rates.stepSeconds)}/s</b> ${event}</li>`;
  const queued = field => sum(counts.queues.map(queue => queue[field]));
  return html`<ol class="way">
    ${step('Posted', figure(sum(rates.counts.accepted), 'in the last hour'))}
    ${arrow('accepted')}
    ${step('Outbox',
      figure(counts.pending, 'pending', PLACES.pending),
      figure(counts.scheduled, 'scheduled', url('scheduled'), 'minor'),
      figure(counts.parked, 'parked', PLACES.parked, counts.parked ? 'minor bad' : 'minor'))}
    ${arrow('confirmed')}
    ${step('Queues',
      figure(queued('waiting'), 'waiting', PLACES.queues),
      figure(queued('held'), 'held by consumers', PLACES.queues, 'minor'),
      figure(queued('retrying'), 'retrying', PLACES.queues, 'minor'),
      figure(counts.deadLetters, 'dead', PLACES['dead-letters'], counts.deadLetters ? 'minor bad' : 'minor'),
      queued('missing') ? figure(queued('missing'), 'of those missing', PLACES.missing, 'minor bad') : '')}
    ${arrow('handled')}
    ${step('Handled', figure(sum(rates.counts.handled), 'in the last hour'))}
  </ol>`;
}

/** What goes to a queue's own dead-letter exchange is not among Waybill's dead letters. */
function adopted(queues) {
  const own = queues.filter(queue => queue.deadLetterExchange !== null);
  return queues.length ? html`<p class="empty">Adopted from the application: ${names(queues.map(queue => queue.name))}.
    ${own.map(queue => html`What ${code(queue.name)} rejects goes to the exchange ${code(queue.deadLetterExchange)}, and is not counted as dead. `)}</p>` : '';
}

function oldest({ oldestPending: waybill, oldestPendingSeconds: seconds }) {
  return waybill ? facts([
    ['Message', messageLink(waybill.id)],
    ['Has waited', span(seconds)],
    ['Waits for', waybill.waitingFor],
  ]) : empty('No message waits for a confirm.');
}

function table({ problem, waiting, oldestWaitingSeconds, waitingFor, refused, refusedRows, held }) {
  return html`<section><h2>The table waybill_outbox</h2>${problem ? empty('Not known while the table cannot be read.') : facts([
    ['Rows that wait', number(waiting)],
    ['The oldest for', waiting ? span(oldestWaitingSeconds) : null],
    ['Because', waitingFor],
    ['Refused rows', number(refused)],
    ['Rows behind those, by ordering key', held ? number(held) : null],
    ...refusedRows.map(({ row, error }) => [`Row ${row}`, error]),
  ])}</section>`;
}

export default {
  title: 'Overview',
  needs: 'read',
  async load({ range }) {
    const overview = await get('overview');
    const rates = overview.counts && await get('rates');
    return { ...overview, rates, charts: rates ? chartsOf(rates, range === 'hour' ? 60 : 10) : [] };
  },
  render: ({ findings, broker, counts, database, rates, charts }, { range }) => html`
    ${findingsList(findings)}
    ${counts ? html`<section><h2>The way of a message</h2>${way(counts, rates)}${adopted(counts.queues.filter(queue => queue.adopted))}</section>` : ''}
    ${database ? table(database) : ''}
    <div class="pair">
      <section><h2>Servers</h2>${facts([
        ['RabbitMQ', badge(broker)],
        ['Redis', badge(counts ? 'connected' : 'disconnected')],
        ['Outbox', counts && `${(100 * counts.usage).toFixed(1)}% full`],
      ])}</section>
      <section><h2>Oldest pending message</h2>${counts ? oldest(counts) : empty('Not known while Redis is away.')}</section>
      ${charts.map(chart => html`<section>
        <div class="heading">
          <h2>${chart.title}, messages a second</h2>
          <a href=${url('overview', { range: range === 'hour' ? '' : 'hour' })}>Show ${range === 'hour' ? '10 minutes' : 'an hour'}</a>
        </div>
        <rate-chart role="img" aria-label=${chart.summary} .rates=${chart}></rate-chart>
      </section>`)}
    </div>`,
};
