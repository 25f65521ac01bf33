// The filters that lists and bulk actions share. All times are UTC, as they are everywhere in the console.

import { may } from './api.js';
import { code, date, facts, go, html, submitted, url } from './parts.js';

const EXACT = { queue: 'Queue', routingKey: 'Routing key', id: 'Id', type: 'Type', exchange: 'Exchange', header: 'Header', code: 'Error code' };
const TIMES = { since: 'Since', until: 'Until' };
const NAMES = { cause: 'Cause', afterReplay: 'Failed again after the replay', ...EXACT, error: 'Error contains', ...TIMES, toQueue: 'To the queue' };

export const filtersOf = fields => Object.fromEntries(Object.keys(NAMES).filter(name => fields[name] && name !== 'toQueue').map(name => [name, fields[name]]));

export const describe = filters => facts(Object.entries(NAMES).map(([name, label]) =>
  [label, filters[name] ? (name in TIMES ? date(filters[name]) : code(filters[name])) : null]));

const minuteOf = time => Date.parse(time) ? new Date(time).toISOString().slice(0, 16) : '';

/** A minute in Until counts to its end. */
const timeOf = (name, minute) => minute && `${minute.slice(0, 16)}:${name === 'until' ? '59.999' : '00'}Z`;

/** `without` names the filters that the view's messages have no use for. */
export function filterForm(view, filters, without = []) {
  const apply = given => go(view, {
    ...filters,
    ...Object.fromEntries(Object.entries(given).map(([name, value]) => [name, name in TIMES ? timeOf(name, value) : value === filters[name] ? value : value.trim()])),
  });
  const input = name => name in TIMES
    ? html`<label>${NAMES[name]} (UTC) <input name=${name} type="datetime-local" value=${minuteOf(filters[name])}></label>`
    : html`<label>${NAMES[name]} <input name=${name} value=${filters[name] ?? ''} placeholder=${name === 'header' ? 'name:value' : ''}></label>`;
  return html`<details ?open=${Object.keys(filters).length > 0}>
    <summary>Filters</summary>
    <form class="filters" @submit=${submitted(apply)}>
      ${[...Object.keys(EXACT), 'error', ...Object.keys(TIMES)].filter(name => !without.includes(name)).map(input)}
      <span class="buttons"><button>Filter</button><a href=${url(view)}>Clear</a></span>
    </form>
    <p class="empty">A text must match exactly, in letter case too${without.includes('error') ? '' : '; only the error may be a part'}. Both minutes are included.
      ${may('operate') || without.includes('error') ? '' : 'Only an operator’s token searches the text of a handler’s error.'}</p>
    ${describe({ cause: filters.cause, afterReplay: filters.afterReplay })}
  </details>`;
}
