// The pieces that views are made of. lit-html puts every value into the page as text, never as markup.

import { html } from './lib/lit-html/lit-html.js';
import { repeat } from './lib/lit-html/directives/repeat.js';
import { caller, now, query } from './api.js';

export { html };

export const url = (view, fields = {}) => `#/${view}?${query(fields)}`.replace(/\?$/, '');

export const go = (view, fields) => { location.hash = url(view, fields); };

export const number = value => value?.toLocaleString('en') ?? '–';

export const several = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

export function span(seconds) {
  const [size, unit] = [[86400, 'd'], [3600, 'h'], [60, 'min']].find(([least]) => seconds >= 2 * least) ?? [1, 's'];
  return `${Math.round(seconds / size)} ${unit}`;
}

export const date = time => html`<time datetime=${time}>${new Date(time).toISOString().slice(0, 19).replace('T', ' ')} UTC</time>`;

/** By the server's clock. */
export function when(time) {
  const seconds = (now() - Date.parse(time)) / 1000;
  return html`<time datetime=${time} title=${time}>${seconds < -1 ? `in ${span(-seconds)}` : `${span(Math.max(0, seconds))} ago`}</time>`;
}

export const whenAndDate = time => html`${when(time)}, ${date(time)}`;

export const badge = (state, more = '') => html`<span class="badge" data-state=${state}>${state}${more}</span>`;

/** Of a waybill or a delivery. The API has one word for what was given up and what a mended copy has replaced. */
export const stateOf = ({ state, replacedBy }) => state === 'discarded' && replacedBy ? 'replaced' : state;

/** A waybill's state, and that of each of its deliveries. */
export const states = waybill =>
  html`${badge(stateOf(waybill))} ${waybill.deliveries.map(each => html` ${badge(stateOf(each), ` in ${each.queue}`)}`)}`;

/** Space at either end would not be seen, so such a text is quoted. */
export const code = text => text === '' ? html`<i>empty</i>` : html`<code>${text.trim() === text ? text : JSON.stringify(text)}</code>`;

export const failure = error => error ? html`<span class="failure"><b>${error.code}</b> ${error.detail}</span>` : '–';

export const empty = text => html`<p class="empty">${text}</p>`;

export const names = list => list.map((name, place) => html`${place ? ', ' : ''}${code(name)}`);

/** What a limited token sees of these kinds, which are 'queues' and 'exchanges'. */
export const limits = (...kinds) => caller.limited
  ? kinds.map(kind => html` This token sees ${caller[kind].length ? html`only the ${kind} ${names(caller[kind])}` : `no ${kind}`}.`) : '';

/** Says that there is none, as far as the token can see. */
export const none = (text, ...kinds) => empty(html`${caller.limited && kinds.every(kind => !caller[kind].length) ? '' : text}${limits(...kinds)}`);

export const letterLink = (key, id) => html`<a href=${url('dead-letter', { key })}>${id ? code(id) : 'no id'}</a>`;

export const messageLink = id => html`<a href=${url('message', { id })}>${code(id)}</a>`;

export const keyLink = ({ orderingKey, exchange }) => html`<a href=${url('search', { q: orderingKey, exchange })}>${code(orderingKey)}</a>`;

/** Names and values; those with no value are left out. */
export const facts = pairs => html`<dl>${pairs
  .filter(([, value]) => value !== null && value !== undefined)
  .map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;

/** Columns map a heading to its cell. Rows are kept by key, so that a button stays with its row as others come and go. */
export function table(rows, key, columns) {
  const shown = Object.entries(columns).filter(([, cell]) => cell);
  return html`<table>
    <thead><tr>${shown.map(([name]) => html`<th scope="col" data-label=${name}>${name}</th>`)}</tr></thead>
    <tbody>${repeat(rows, key, row => html`<tr>${shown.map(([name, cell]) => html`<td data-label=${name}>${cell(row)}</td>`)}</tr>`)}</tbody>
  </table>`;
}

const event = step => html`<li data-state=${step.event}>
  <time datetime=${step.at}>${step.at.replace('T', ' ').replace('Z', ' UTC')}</time>
  <span>
    <b>${step.event.replace('-', ' ')}</b> ${step.queue === undefined ? 'in the outbox' : html`in queue ${code(step.queue)}`}${step.attempt ? `, attempt ${step.attempt}` : ''}
    ${step.error ? failure({ ...step.error, code: step.error.code === step.event ? '' : step.error.code }) : ''}
  </span>
</li>`;

export const timeline = events => html`<section><h2>Timeline</h2><ol class="timeline">${events.map(event)}</ol></section>`;

/** A form's handler, which gets its fields. */
export const submitted = handle => event => {
  event.preventDefault();
  handle(Object.fromEntries(new FormData(event.target)), event.submitter);
};
