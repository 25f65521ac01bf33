// What a click sets off: a question, a call, and a notice of how it ended.

import { render } from './lib/lit-html/lit-html.js';
import { html } from './parts.js';

const DOUBLE_CLICK_MILLIS = 600;
const DOUBLE_CLICK_PIXELS = 8;

/** How the last action ended. It stays for as long as its page does. `changes` counts the actions. */
export const notice = { text: '', failed: false, page: null, from: null, changes: 0 };

/** Draws the page again, and with `reload` fetches its data first. */
export const refresh = (reload = false) => dispatchEvent(new Event(reload ? 'reload' : 'redraw'));

// A button's action can put something else under the pointer at once: the next row, the opposite action, or a dialog.
// So the second half of a double click goes nowhere.
let lastPress = { at: -Infinity };
addEventListener('click', event => {
  const { clientX: x, clientY: y, timeStamp: at, target } = event;
  const samePlace = event.detail === 0 ? target === lastPress.target : Math.hypot(x - lastPress.x, y - lastPress.y) < DOUBLE_CLICK_PIXELS;
  if (samePlace && at - lastPress.at < DOUBLE_CLICK_MILLIS) {
    event.preventDefault();
    event.stopPropagation();
    lastPress.at = event.detail === 0 ? lastPress.at : at;
  } else if (target.closest('main button, dialog button')) {
    lastPress = { x, y, at, target };
  }
}, { capture: true });

/** The keyboard goes on from the notice, or else from the top of the page. */
export const takeFocus = () => (document.querySelector('.notice') ?? document.querySelector('h1')).focus({ preventScroll: true });

export function tell(text, failed = false, from = null) {
  Object.assign(notice, { text, failed, from, page: location.hash });
  refresh();
  if (text) {
    takeFocus();
  }
}

function dismiss() {
  const { from } = notice;
  tell('');
  return from?.isConnected ? from.focus() : takeFocus();
}

export const showNotice = () => html`<div role="status">${notice.text ? html`
  <p class="notice ${notice.failed ? 'failed' : ''}" tabindex="-1" @keydown=${event => event.key === 'Escape' && dismiss()}>
    <span>${notice.text}</span> <button type="button" @click=${dismiss}>Dismiss</button>
  </p>` : ''}</div>`;

/** Runs the work once at a time for its button. The work returns the notice, if any. */
export async function act(button, work) {
  if (button.ariaBusy === 'true') {
    return;
  }
  button.ariaBusy = 'true';
  try {
    tell(await work() ?? '', false, button);
  } catch (error) {
    tell(error.message, true, button);
  }
  button.ariaBusy = null;
  notice.changes++;
  refresh(true);
}

export const button = (label, work, kind = '') =>
  html`<button type="button" class=${kind} @click=${event => act(event.currentTarget, work)}>${label}</button>`;

/**
 * Resolves to what the async `carryOut` makes of the dialog's fields, or to null if it is cancelled before that. Once
 * `carryOut` has begun it cannot be cancelled, and its outcome is given even if the page is left. If it fails or gives
 * null, as a second question may, the dialog stays with what was typed.
 */
export function ask(title, body, answer, kind, carryOut) {
  const dialog = document.body.appendChild(document.createElement('dialog'));
  const closed = new AbortController();
  let result = null;
  let work = null;
  async function submit(event) {
    event.preventDefault();
    if (work) {
      return;
    }
    work = carryOut(Object.fromEntries(new FormData(event.target)));
    draw();
    const problem = await work.then(done => { result = done; }, error => error.message);
    work = null;
    return result ? dialog.close() : draw(problem);
  }
  function holdOpen(event) {
    const isEdited = [...dialog.querySelectorAll('textarea, [type=text], [type=file]')].some(field => field.value !== field.defaultValue);
    if (work || isEdited) {
      event.preventDefault();
      draw(work ? '' : 'That would throw your changes away. Press Cancel if you mean to.');
    }
  }
  const draw = problem => render(html`<form @submit=${submit}>
    <h2>${title}</h2>
    <div class="scrolls" role="group" aria-label="Details" tabindex="0">${body}</div>
    ${problem ? html`<p class="finding urgent" role="alert">${problem}</p>` : ''}
    <p class="buttons">
      <button type="button" autofocus ?disabled=${!!work} @click=${() => dialog.close()}>Cancel</button>
      <button class=${kind} aria-busy=${!!work}>${answer}</button>
      <span role="status" class="empty">${work ? 'Working…' : ''}</span>
    </p>
  </form>`, dialog);
  dialog.ariaLabel = title;
  draw();
  dialog.showModal();
  dialog.addEventListener('cancel', event => event.target === dialog && holdOpen(event));
  // A browser gives in to a second Escape, whatever the first was answered.
  dialog.addEventListener('keydown', event => event.key === 'Escape' && holdOpen(event));
  addEventListener('hashchange', () => dialog.close(), { signal: closed.signal });
  return new Promise(resolve => dialog.addEventListener('close', () => {
    closed.abort();
    dialog.remove();
    resolve(work ?? result);
  }));
}
