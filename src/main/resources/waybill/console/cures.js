// Replaying, mending and discarding one message: a dead letter, or the waybill of a parked or scheduled one.

import { get, may, path, post, request } from './api.js';
import { ask, button } from './actions.js';
import { checked, indent, objectOf } from './json.js';
import { code, facts, go, html, url } from './parts.js';

export const routeOf = item => item.key ? path`dead-letters/${item.key}` : path`messages/${item.id}`;

const base64Of = async file => btoa(Array.from(new Uint8Array(await file.arrayBuffer()), byte => String.fromCharCode(byte)).join(''));

const visible = text => text.replaceAll('\r', '\\r').replaceAll('\n', '\\n\n');

const difference = ({ part, start, before, after, end }) =>
  [part, html`<code>${start}<del>${visible(before)}</del><ins>${visible(after)}</ins>${end.trimEnd()}</code>`];

/** Waybill keeps the payload's encoding and line ends, and says what differs. Resolves to the copy, or to null. */
async function mend(item) {
  const route = routeOf(item);
  const { text, charset, whyNoText, headers, routingKey } = await get(`${route}/editable`);
  async function review(typed) {
    const changes = objectOf({
      ...(text !== null && typed.text !== text && { text: JSON.stringify(typed.text) }),
      ...(typed.file.name && { payloadBase64: JSON.stringify(await base64Of(typed.file)) }),
      ...(typed.headers !== indent(headers) && { headers: checked('The headers are', typed.headers) }),
      ...(routingKey !== null && typed.routingKey !== routingKey && { routingKey: JSON.stringify(typed.routingKey.trim()) }),
    });
    const differences = await post(`${route}/differences`, changes);
    if (!differences.length) {
      throw new Error('Nothing is changed. To send it as it is, use Replay.');
    }
    return ask('Send this copy?', html`
      <p>It has a new id, and differs only in this. The original is deleted in the same step.</p>
      ${facts(differences.map(difference))}`, 'Send the copy', 'primary', () => post(`${route}/replay`, changes));
  }
  return ask('Mend and replay', html`
    <p>A copy with a new id takes its place${item.key ? ', and goes only to the queue that failed' : ''}.</p>
    ${routingKey === null ? '' : html`<label>Routing key <input type="text" name="routingKey" value=${routingKey}></label>`}
    ${text === null ? html`<p class="finding">No editor: ${whyNoText}.</p>`
      : html`<label>Payload, in ${charset} <textarea name="text" rows="10" spellcheck="false" .defaultValue=${text}></textarea></label>`}
    <label>${text === null ? 'The payload' : 'Or the payload'} from a file <input type="file" name="file"></label>
    <label>Headers, as JSON <textarea name="headers" rows="4" spellcheck="false" .defaultValue=${indent(headers)}></textarea></label>`,
  'Show the changes', 'primary', review);
}

export function cures(item) {
  const name = item.id ?? 'a message with no id';
  const itsPage = item.key ? url('dead-letter', { key: item.key }) : url('message', { id: item.id });
  const replay = async () => {
    await post(`${routeOf(item)}/replay`);
    return html`Replayed ${name}. ${location.hash === itsPage ? '' : html`<a href=${itsPage}>Follow it</a>`}`;
  };
  const mendAndFollow = async () => {
    const copy = await mend(item);
    if (copy) {
      go('message', { id: copy.id });
      return `Sent a mended copy of ${name}.`;
    }
  };
  const discard = async () =>
    await ask('Discard this message?', html`<p>${code(name)} is deleted and cannot be brought back.</p>`, 'Discard', 'danger', () => request('DELETE', routeOf(item)))
    && `Discarded ${name}.`;
  return may('operate') ? html`<span class="buttons">
    ${item.state === 'scheduled' ? '' : [button('Replay', replay), button('Mend…', mendAndFollow)]}${button('Discard', discard)}
  </span>` : '';
}
