// What a payload's first bytes look like: indented JSON, text or hex.

import { indent } from './json.js';

export const LARGEST_SHOWN = 64 * 1024;

const HEX_SHOWN = 1024;
const CONTROL = /[\0-\b\x0e-\x1f\x7f-\x9f]/;
const COMPRESSIONS = { gzip: 'gz', deflate: 'zz', zip: 'zip', br: 'br', zstd: 'zst' };
const EXTENSIONS = { json: 'json', xml: 'xml', plain: 'txt', csv: 'csv', yaml: 'yaml', pdf: 'pdf', png: 'png', jpeg: 'jpg', gif: 'gif', zip: 'zip', gzip: 'gz' };

const isJson = ({ contentType = 'application/json' }) => /[/+]json\s*(;|$)/i.test(contentType);

const wordsOf = ({ contentEncoding = '' }) => contentEncoding.toLowerCase().split(/[:,; ]+/);

const compressionOf = properties => wordsOf(properties).filter(word => Object.hasOwn(COMPRESSIONS, word)).at(-1);

/** Null unless the bytes are text in this charset. Those that are cut may end in the middle of a character. */
function decode(bytes, charset, isCut) {
  try {
    const text = new TextDecoder(charset, { fatal: true }).decode(bytes, { stream: isCut });
    return CONTROL.test(text) ? null : { text, charset };
  } catch {
    return null;
  }
}

function hex(bytes) {
  const lines = [];
  for (let start = 0; start < bytes.length; start += 16) {
    const row = [...bytes.subarray(start, start + 16)];
    const characters = row.map(byte => byte >= 32 && byte < 127 ? String.fromCharCode(byte) : '.').join('');
    lines.push(`${start.toString(16).padStart(4, '0')}  ${row.map(byte => byte.toString(16).padStart(2, '0')).join(' ').padEnd(47)}  ${characters}`);
  }
  return lines.join('\n');
}

function parses(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Gives { text, form, shown }, where form is JSON, hex or a charset, and shown counts bytes. */
export function preview(bytes, size, properties) {
  const isCut = bytes.length < size;
  const byMark = { '254,255': 'UTF-16BE', '255,254': 'UTF-16LE' }[bytes.subarray(0, 2).join()];
  const declared = [byMark, /charset="?([\w-]+)/i.exec(properties.contentType ?? '')?.[1], ...wordsOf(properties)].filter(Boolean);
  const decoded = !compressionOf(properties) && [...declared, 'UTF-8', 'Latin1'].map(charset => decode(bytes, charset, isCut)).find(Boolean);
  if (!decoded) {
    return { text: hex(bytes.subarray(0, HEX_SHOWN)), form: 'hex', shown: Math.min(bytes.length, HEX_SHOWN) };
  }
  const json = isJson(properties) && (isCut ? /^\s*[{[]/.test(decoded.text) : parses(decoded.text));
  return { text: json ? indent(decoded.text) : decoded.text, form: json ? 'JSON' : `${decoded.charset} text`, shown: bytes.length };
}

/** A page or a script gets none of its own, so that opening the file does not run it. */
export function extensionOf(properties, form) {
  const subtype = /[/+]([a-z]+)\s*(;|$)/.exec(properties.contentType?.toLowerCase() ?? '')?.[1];
  const known = Object.hasOwn(EXTENSIONS, subtype) && !/svg|xhtml/i.test(properties.contentType) ? EXTENSIONS[subtype] : null;
  const own = known ?? { hex: 'bin', JSON: 'json' }[form] ?? 'txt';
  return compressionOf(properties) ? `${own}.${COMPRESSIONS[compressionOf(properties)]}` : own;
}
