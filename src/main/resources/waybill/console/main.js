// The frame of every page: it picks the view that the URL names, and keeps that view's data fresh.
// A view has a title, perhaps a line about it, the right that it needs, a form(fields) that needs no data,
// load(fields, before, signal) and render(data, fields).

import { render } from './lib/lit-html/lit-html.js';
import { keyed } from './lib/lit-html/directives/keyed.js';
import { caller, get, may, token } from './api.js';
import { notice, showNotice, takeFocus, tell } from './actions.js';
import { rememberScroll, restoreScroll } from './paging.js';
import { go, html, span, submitted, url } from './parts.js';
import { deadLetters, parked } from './views/failures.js';
import blockedKeys from './views/blocked-keys.js';
import deadLetter from './views/dead-letter.js';
import message from './views/message.js';
import { confirmed, matching, pending, scheduled } from './views/lists.js';
import overview from './views/overview.js';
import publish from './views/publish.js';
import queues from './views/queues.js';
import replays from './views/replays.js';
import search from './views/search.js';
import signIn from './views/sign-in.js';
import team from './views/team.js';

const MENU = { overview, scheduled, pending, parked, confirmed, 'dead-letters': deadLetters, 'blocked-keys': blockedKeys, replays, queues, publish };
const VIEWS = new Map(Object.entries({ ...MENU, search, messages: matching, message, 'dead-letter': deadLetter }));
const POLL_MILLIS = 2000;
const STALE_MILLIS = 15_000;

const refusal = text => ({ title: 'Not here', render: () => html`<p class="empty">${text} <a href="#/">Start again</a></p>` });

let visit = { view: { title: 'Waybill' }, fields: {}, ended: new AbortController() };

const own = view => view === overview && caller.limited ? team : view;

function route(hash) {
  const [name, ...rest] = hash.slice(2).split('?');
  const fields = Object.fromEntries(new URLSearchParams(rest.join('?')));
  const view = VIEWS.get(name === 'waiting' ? fields.state ?? 'pending' : name || (may('read') ? 'overview' : 'publish')) ?? refusal('There is no such page.');
  const allowed = !view.needs || may(view.needs) ? own(view) : refusal('This token may not see this page.');
  return { view: caller.role ? allowed : signIn, fields };
}

async function load(current) {
  clearTimeout(current.timer);
  const started = current.started = performance.now();
  let loaded;
  try {
    if (!caller.role) {
      Object.assign(caller, await get('caller'));
    }
    Object.assign(current, route(current.hash));
    const data = await current.view.load?.(current.fields, current.data, current.ended.signal);
    loaded = { data: data ?? {}, loadedAt: Date.now(), error: null };
  } catch (error) {
    if (error.status === 401) {
      token.forget();
      caller.role = null;
      tell('Waybill does not know that token.', true);
      return open();
    }
    // What is gone is not stale.
    loaded = { error, ...(error.status === 404 && { data: null }) };
  }
  if (current === visit && current.started === started) {
    const isFirst = !current.data;
    Object.assign(current, loaded);
    draw();
    if (isFirst) {
      restoreScroll(current.hash);
      document.querySelector('main [autofocus]')?.focus();
      document.querySelector('nav')?.scrollTo(document.querySelector('nav [aria-current=page]')?.offsetLeft - 120, 0);
    }
    // A view that is slow to load is loaded less often.
    current.timer = setTimeout(() => document.hidden || load(current), POLL_MILLIS + 4 * (performance.now() - started));
  }
}

function open() {
  rememberScroll(visit.hash);
  visit.ended.abort();
  clearTimeout(visit.timer);
  // A visit keeps its address, since a poll can come between a change of the URL and the event that tells of it.
  const { hash } = location;
  visit = { ...(caller.role ? route(hash) : { view: visit.view, fields: {} }), hash, ended: new AbortController() };
  notice.text = notice.page === hash ? notice.text : '';
  draw();
  return load(visit);
}

function header() {
  const find = submitted(({ q }) => may('read') ? go('search', { q }) : go('message', { id: q.trim() }));
  const signOut = () => {
    token.forget();
    location.reload();
  };
  return html`<header>
    <a class="brand" href="#/" aria-label="Waybill"><img src=${new URL('icon.svg', import.meta.url)} alt="" width="26" height="26"><span>Waybill</span></a>
    ${caller.role ? html`
      <nav aria-label="Views">${Object.entries(MENU).filter(([, view]) => may(view.needs)).map(([name, view]) =>
        html`<a href=${url(name)} aria-current=${own(view) === visit.view ? 'page' : 'false'}>${view.title}</a>`)}</nav>
      <form role="search" @submit=${find}>
        <input type="search" name="q" required aria-label="Find a message" placeholder=${may('read') ? 'Id, correlation id or key' : 'Id'}>
        <button>Find</button>
      </form>` : ''}
    ${caller.role && token.get() ? html`<p class="caller"><span>${caller.name} (${caller.role})</span> <button @click=${signOut}>Sign out</button></p>` : ''}
  </header>`;
}

function content({ view, fields, data, error, loadedAt }) {
  if (!data) {
    return error ? html`<p class="finding urgent" role="alert">${error.message}</p>` : html`<p class="empty" aria-busy="true">Loading…</p>`;
  }
  const age = Date.now() - loadedAt;
  const stale = view.load && (error || age > STALE_MILLIS);
  return html`
    ${stale ? html`<p class="finding"><b role="alert">This page is stale.</b> Its data is ${span(age / 1000)} old. ${error?.message}</p>` : ''}
    ${view.render(data, fields)}`;
}

function draw() {
  document.title = `${visit.view.title} · Waybill`;
  render(html`${header()}
    <main>
      <h1 tabindex="-1">${visit.view.title}</h1>
      ${visit.view.about ? html`<p class="about">${visit.view.about}</p>` : ''}
      ${keyed(visit, html`${visit.view.form?.(visit.fields)}${content(visit)}`)}
      ${showNotice()}
    </main>`, document.body);
}

for (const event of ['hashchange', 'signed-in']) {
  addEventListener(event, () => {
    open();
    takeFocus();
  });
}
addEventListener('redraw', draw);
addEventListener('reload', () => load(visit));
document.addEventListener('visibilitychange', () => document.hidden || load(visit));
history.scrollRestoration = 'manual';
setInterval(draw, 1000);
open();
