// Calls of the public API. The token lives as long as the browser's tab.

import { parse } from './json.js';

// Beside this script, not beside the page, whose address may be a prefix with no slash at its end.
const API = new URL('../api/', import.meta.url);

export const token = {
  get: () => sessionStorage.getItem('token'),
  set: value => sessionStorage.setItem('token', value),
  forget: () => sessionStorage.removeItem('token'),
};

/** Who is signed in, as /api/caller says. */
export const caller = { name: null, role: null, exchanges: [], queues: null, demo: false, keepsPayloads: false, limited: false, idPrefix: null };

let serverAhead = 0;

/** The server's time, to about a second. This computer's clock may be wrong. */
export const now = () => Date.now() + serverAhead;

const RIGHTS = { publisher: ['publish'], viewer: ['read'], operator: ['publish', 'read', 'operate'] };

export const may = right => RIGHTS[caller.role]?.includes(right) === true && (right !== 'publish' || caller.exchanges.length > 0);

export const query = fields => new URLSearchParams(Object.entries(fields).filter(([, value]) => value));

/** A tag for templates, which escapes each value as one segment of a path. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** Resolves to the response, or rejects with the problem's words and status. */
export async function request(method, route, body) {
  const headers = {
    ...(body && { 'Content-Type': 'application/json' }),
    ...(token.get() && { Authorization: `Bearer ${token.get()}` }),
  };
  const signal = AbortSignal.timeout(method === 'GET' ? 10_000 : 60_000);
  const response = await fetch(`${API}${route}`, { method, headers, body, signal }).catch(() => {
    throw new Error(`Waybill does not answer.${method === 'GET' ? '' : ' It may have done this all the same, so look before you try again.'}`);
  });
  const ahead = Date.parse(response.headers.get('Date')) + 500 - Date.now();
  if (Math.abs(ahead - serverAhead) > 1500) {
    serverAhead = ahead;
  }
  if (!response.ok) {
    const problem = await response.json().catch(() => ({}));
    throw Object.assign(new Error(problem.detail ?? `HTTP ${response.status}`), { status: response.status });
  }
  return response;
}

export const get = async (route, fields = {}) => parse(await (await request('GET', `${route}?${query(fields)}`)).text());

/** For a call's catch: what is not there is null, and any other failure stays one. */
export const ifGone = error => error.status === 404 ? null : Promise.reject(error);

export const post = async (route, body) => (await request('POST', route, body)).json();

export async function all(route) {
  const items = [];
  let cursor;
  do {
    const found = await get(route, { limit: 500, cursor });
    items.push(...found.items);
    cursor = found.next;
  } while (cursor);
  return items;
}

/** A filtered page can be empty and still have a next one, so this goes on until it has items. */
export async function page(route, fields) {
  let found = await get(route, fields);
  while (!found.items.length && found.next) {
    found = await get(route, { ...fields, cursor: found.next });
  }
  return found;
}
