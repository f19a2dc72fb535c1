// Keeps memory from two callers, for a heap profile: node --heap-prof pantry.js

globalThis.shelves = [];

function bottle(count) {
  for (let i = 0; i < count; i++) shelves.push(new Array(1000).fill(i));
}

function pickle() {
  bottle(900);
}

function stew() {
  bottle(300);
}

pickle();
stew();
