// Work for a JavaScript runtime: builds, prints, parses and compares random documents.
'use strict';
const assert = require('assert');
const util = require('util');

let seed = 1;
const random = (bound) => (seed = (seed * 48271) % 2147483647) % bound;

function build(depth) {
  if (depth === 0) return random(2) ? random(1e6) : `word ${random(1e6).toString(36)}`;
  const children = Array.from({length: 1 + random(4)}, () => build(depth - 1));
  return random(2) ? children : Object.fromEntries(children.map((child, i) => [`key${i}`, child]));
}

function measure(node) {
  if (Array.isArray(node)) return node.reduce((sum, child) => sum + measure(child), 0);
  if (typeof node === 'object') return Math.max(...Object.values(node).map(measure));
  return String(node).split('').sort().length;
}

for (let round = 0; round < 3000; round++) {
  const document = build(7);
  assert(measure(document) > 0);
  assert.deepStrictEqual(JSON.parse(JSON.stringify(document)), document);
  util.inspect(document, {depth: null}).replace(/\d+/g, (digits) => digits.length);
}
