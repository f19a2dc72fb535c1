// Unpacks the profile that payload.h describes.

/**
 * @typedef {{name: string, unit: string, scale: number, selfColumn: number, totalColumn: number,
 *            inclusive: boolean, caveats: string[]}} SampleType
 * @typedef {{caption: string[], columns: string[], notes: string[],
 *            rows: {name: string, cells: string[]}[]}} TextTable
 * @typedef {{title: string, source: string, defaultType: number, types: SampleType[],
 *            changes?: {failed: boolean, tables: TextTable[], directions: Record<number, number>}}} Facts
 * @typedef {{name: string, place: string, inKernel: boolean, isGroup: boolean}} Func
 *
 * @typedef {object} Profile Function 0 and node 0 stand for the whole. Nodes are in preorder.
 * @property {Facts} facts
 * @property {Func[]} functions
 * @property {Map<string, string>[]} labelSets
 * @property {Int32Array} parents For each node.
 * @property {Int32Array} funcs For each node, its function.
 * @property {Int32Array} ends For each node, the first that is not below it.
 * @property {Uint8Array} outermost For each node, whether none of its callers has its function.
 * @property {Float64Array} nodes For each sample.
 * @property {Float64Array} labels For each sample.
 * @property {Float64Array} values For each sample, one for each type.
 * @property {Float64Array} times Nanoseconds since the first sample. Empty if there are none.
 */

/** The fields of a message of Protocol Buffers, as far as the profile uses them. */
class Message {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    /** @type {Uint8Array[][]} By the number of the field. */
    this.fields = [];
    let at = 0;
    const varint = () => {
      let value = 0;
      for (let factor = 1; ; factor *= 128) {
        value += (bytes[at] & 127) * factor;
        if (!(bytes[at++] > 127)) return value;
      }
    };
    while (at < bytes.length) {
      const tag = varint();
      const start = at;
      const size = varint();
      (this.fields[tag >> 3] ??= []).push(tag & 7 ? bytes.subarray(at, at += size) : bytes.subarray(start, at));
    }
  }

  /** @param {number} field */
  child(field) {
    return new Message(this.fields[field]?.[0] ?? new Uint8Array());
  }

  /**
   * @param {number} field
   * @param {boolean} signed Whether the lowest bit is the sign.
   */
  numbers(field, signed = false) {
    const bytes = this.fields[field]?.[0] ?? new Uint8Array();
    let count = 0;
    for (let at = 0; at < bytes.length; ++at) count += ~bytes[at] >> 7 & 1;
    const numbers = new Float64Array(count);
    for (let at = 0, i = 0; i < count; ++i) {
      const odd = bytes[at] & 1;
      let value = bytes[at] & 127;
      for (let factor = 128; bytes[at++] > 127; factor *= 128) value += (bytes[at] & 127) * factor;
      numbers[i] = !signed ? value : odd ? -(value + 1) / 2 : value / 2;
    }
    return numbers;
  }
}

/**
 * @param {Message} message
 * @param {string[]} strings
 * @returns {Func[]}
 */
function readFunctions(message, strings) {
  const KERNEL = 1;
  const GROUP = 128;
  const binaries = message.fields[3].map(row => strings[new Message(row).numbers(1)[0] ?? 0]);
  const [names, files] = [1, 3].map(field => message.child(4).numbers(field));
  const [functions, mappings, lines, marks] = [1, 2, 4, 6].map(field => message.child(5).numbers(field));
  return Array.from(functions, (func, id) => {
    const file = strings[files[func]];
    return {
      name: id === 0 ? "all" : strings[names[func]],
      place: [file && lines[id] ? `${file}:${lines[id]}` : file, binaries[mappings[id]]].filter(Boolean).join(" in "),
      inKernel: (marks[id] & KERNEL) !== 0,
      isGroup: (marks[id] & GROUP) !== 0,
    };
  });
}

/**
 * @param {Message} table
 * @param {string[]} strings
 */
function readLabelSets(table, strings) {
  const [ends, keys, texts] = [1, 2, 3].map(field => table.numbers(field));
  const numbers = table.numbers(4, true);
  return Array.from(ends, (end, set) => {
    /** @type {Map<string, string>} */
    const labels = new Map();
    for (let i = ends[set - 1] ?? 0; i < end; ++i) labels.set(strings[keys[i]], strings[texts[i]] || `${numbers[i]}`);
    return labels;
  });
}

/**
 * @param {Message} table
 * @param {number} functionCount
 */
function readTree(table, functionCount) {
  const parents = new Int32Array(table.numbers(1));
  const funcs = new Int32Array(table.numbers(2));
  const ends = new Int32Array(parents.length);
  const outermost = new Uint8Array(parents.length);
  for (let node = parents.length - 1; node >= 0; --node) {
    parents[node] = node - parents[node];
    ends[node] ||= node + 1;
    ends[parents[node]] ||= ends[node];
  }
  const openUntil = new Int32Array(functionCount);
  for (let node = 0; node < parents.length; ++node) {
    if (node < openUntil[funcs[node]]) continue;
    outermost[node] = 1;
    openUntil[funcs[node]] = ends[node];
  }
  return {parents, funcs, ends, outermost};
}

/**
 * @param {string} base64
 * @param {Facts} facts
 * @returns {Promise<Profile>}
 */
export async function unpack(base64, facts) {
  const binary = atob(base64);
  const packed = new Uint8Array(binary.length);
  for (let i = 0; i < packed.length; ++i) packed[i] = binary.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const message = new Message(new Uint8Array(await new Response(stream).arrayBuffer()));
  const decoder = new TextDecoder();
  const strings = message.fields[1].map(bytes => decoder.decode(bytes));
  const functions = readFunctions(message, strings);
  const samples = message.child(8);
  const times = samples.numbers(4).fill(0, 0, 1);
  for (let i = 1; i < times.length; ++i) times[i] += times[i - 1];
  return {
    facts, functions, times,
    labelSets: readLabelSets(message.child(7), strings),
    ...readTree(message.child(6), functions.length),
    nodes: samples.numbers(1),
    labels: samples.numbers(2),
    values: samples.numbers(3, true),
  };
}
