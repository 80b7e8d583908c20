// The heap viewer. harness/report/heap_page.c writes its data, and describes the format.
// Users' text reaches the page only as textContent or canvas text.
"use strict";

/**
 * @typedef {{op: number, offset: number, value: number, file: number, line: number}} Store
 * @typedef {{name: string, lines: string[]}} SourceFile
 * @typedef {{title: string, story: string, count: number, slots: number, start: number,
 *   failed: number, first_heap: number, lead: number, tags: number, alignment: number,
 *   least: number, requests: string, stores: Store[], files: SourceFile[],
 *   suspects: string[]}} Data
 */

const COLOURS = {payload: "#0072b2", overhead: "#bbbbbb", free: "#fbe3b0", changed: "#d00000"};
const VERBS = ["malloc", "free", "realloc", "calloc", "memalign", "free"];
const WORD = 4, GUTTER = 72, ROWS = 10, LEAST_ROW_BYTES = 32, WORDS_BELOW_ROW_BYTES = 64;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const data = /** @type {Data} */ (JSON.parse(element("data").textContent || ""));
const canvas = /** @type {HTMLCanvasElement} */ (element("heap"));
const scrub = /** @type {HTMLInputElement} */ (element("scrub"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const numbers = new Intl.NumberFormat("en");

// The requests, and for each the one before it on the same block.
const kinds = new Uint8Array(data.count), slots = new Int32Array(data.count);
const earlier = new Int32Array(data.count), ids = new Float64Array(data.count);
const sizes = new Float64Array(data.count), offsets = new Float64Array(data.count);
const heaps = new Float64Array(data.count);

function decode() {
  const bytes = atob(data.requests), last = new Int32Array(data.slots).fill(-1);
  let at = 0, slot = 0, id = 0, end = 0, heap = data.first_heap;
  const next = () => {
    let number = 0, scale = 1, byte = 128;
    for (; byte >= 128; scale *= 128) {
      byte = bytes.charCodeAt(at++);
      number += (byte & 127) * scale;
    }
    return number;
  };
  /** @param {number} number */
  const signed = (number) => (number % 2 ? -(number + 1) / 2 : number / 2);
  for (let op = 0; op < data.count; op++) {
    const head = next();
    kinds[op] = head % 8;
    slots[op] = slot += signed(Math.floor(head / 16));
    earlier[op] = last[slot];
    last[slot] = op;
    heaps[op] = heap += head & 8 ? next() : 0;
    const isNew = earlier[op] < 0 || !sizes[earlier[op]];
    ids[op] = isNew ? (id += signed(next())) : ids[earlier[op]];
    if (VERBS[kinds[op]] === "free") continue;
    sizes[op] = next();
    offsets[op] = end + signed(next());
    end = offsets[op] + sizes[op];
  }
}

const view = {op: -1, start: 0, rowBytes: LEAST_ROW_BYTES};
const holders = new Int32Array(data.slots).fill(-1); // the last request on each slot, so far
/** @type {Map<number, Store>} */
const words = new Map();

const heapBytes = () => (view.op < 0 ? data.first_heap : heaps[view.op]);
const finalBytes = () => Math.max(heaps[data.count - 1], 1);
const showsWords = () => view.rowBytes <= WORDS_BELOW_ROW_BYTES;
const currentStores = () => data.stores.filter((store) => store.op === view.op);
/**
 * A request that failed has no block.
 * @param {number} op
 */
const hasBlock = (op) => op >= 0 && sizes[op] > 0 && op !== data.failed;

/**
 * Forgets the words that a payload has covered.
 * @param {number} op
 */
function cover(op) {
  for (const offset of hasBlock(op) ? words.keys() : [])
    if (offset >= offsets[op] && offset < offsets[op] + sizes[op]) words.delete(offset);
}

/** @param {number} target */
function seek(target) {
  target = Math.max(-1, Math.min(target, data.count - 1));
  for (; view.op < target; view.op++) holders[slots[view.op + 1]] = view.op + 1;
  for (; view.op > target; view.op--) holders[slots[view.op]] = earlier[view.op];
  words.clear();
  for (let op = -1, i = 0; op <= view.op && data.stores.length; op++) {
    for (; i < data.stores.length && data.stores[i].op === op; i++)
      words.set(data.stores[i].offset, data.stores[i]);
    if (op < view.op) cover(op);
  }
}

const plotWidth = () => canvas.clientWidth - GUTTER;
const rowPitch = () => canvas.clientHeight / ROWS;

/**
 * Calls `paint` with the rectangle of each row that a range of the heap is in.
 * @param {number} from @param {number} to
 * @param {(x: number, y: number, width: number, height: number) => void} paint
 */
function eachPiece(from, to, paint) {
  const scale = plotWidth() / view.rowBytes, pitch = rowPitch();
  const first = Math.max(0, Math.floor((from - view.start) / view.rowBytes));
  for (let row = first; row < ROWS && view.start + row * view.rowBytes < to; row++) {
    const left = view.start + row * view.rowBytes;
    const low = Math.max(from - left, 0), high = Math.min(to - left, view.rowBytes);
    paint(GUTTER + low * scale, row * pitch + 2, (high - low) * scale, pitch - 6);
  }
}

/** @param {number} from @param {number} to @param {string} colour */
function fill(from, to, colour) {
  pen.fillStyle = colour;
  eachPiece(from, to, (x, y, width, height) => pen.fillRect(x, y, width, height));
}

/** @param {number} from @param {number} to @param {boolean} isDashed */
function outline(from, to, isDashed) {
  pen.strokeStyle = COLOURS.changed;
  pen.lineWidth = 2;
  pen.setLineDash(isDashed ? [4, 3] : []);
  eachPiece(from, to, (x, y, width, height) => pen.strokeRect(x, y, Math.max(width, 1), height));
}

/**
 * With its tags and padding.
 * @param {number} op
 */
const blockBytes = (op) =>
  Math.max(Math.ceil((sizes[op] + data.tags) / data.alignment) * data.alignment, data.least);

/**
 * Paints each column of pixels from the bottom with its share of payload, and then of overhead. A
 * block narrower than a pixel is then still seen in its own colour. Returns the wide blocks.
 */
function drawBlocks() {
  const width = Math.floor(plotWidth()), columns = width * ROWS, scale = width / view.rowBytes;
  const payload = new Float32Array(columns + 1), whole = new Float32Array(columns + 1), wide = [];
  /** @param {Float32Array} shares @param {number} offset @param {number} bytes */
  const add = (shares, offset, bytes) => {
    const low = Math.max((offset - view.start) * scale, 0);
    const high = Math.min((offset + bytes - view.start) * scale, columns);
    for (let x = Math.floor(low); x < high; x++)
      shares[x] += Math.min(high, x + 1) - Math.max(low, x);
  };
  for (let slot = 0; slot < holders.length; slot++) {
    const op = holders[slot];
    if (!hasBlock(op)) continue;
    add(payload, offsets[op], sizes[op]);
    add(whole, offsets[op] - data.lead, blockBytes(op));
    if (sizes[op] * scale > 18) wide.push(op);
  }
  const pitch = rowPitch(), height = pitch - 6;
  for (const [shares, colour] of /** @type {[Float32Array, string][]} */ (
    [[whole, COLOURS.overhead], [payload, COLOURS.payload]])) {
    pen.fillStyle = colour;
    for (let x = 0, run = 1; x < columns; x += run) {
      for (run = 1; (x + run) % width && shares[x + run] === shares[x];) run++;
      const tall = shares[x] > 0 ? Math.max(Math.min(shares[x], 1) * height, 3) : 0;
      pen.fillRect(GUTTER + (x % width), (Math.floor(x / width) + 1) * pitch - 4 - tall, run, tall);
    }
  }
  return wide;
}

/**
 * The first of the texts that fits.
 * @param {string[]} texts @param {number} x @param {number} y @param {number} room
 */
function label(texts, x, y, room) {
  const text = texts.find((one) => pen.measureText(one).width + 4 <= room);
  if (text) pen.fillText(text, x + 3, y);
}

/** @param {number[]} wide */
function labelBlocks(wide) {
  pen.fillStyle = "#fff";
  for (const op of wide)
    eachPiece(offsets[op], offsets[op] + sizes[op], (x, y, width) =>
      label([`block ${ids[op]}, ${numbers.format(sizes[op])} B`, `#${ids[op]}`], x, y + 14, width));
}

/** @param {Store} store */
const placeOf = (store) => (store.line ? `${data.files[store.file].name}:${store.line}` : "?");
/** @param {Store} store */
const valueText = (store) => (store.value < 1e6 ? `${store.value}` : `0x${store.value.toString(16)}`);

function drawWords() {
  for (let offset = view.start; offset < view.start + ROWS * view.rowBytes; offset += WORD) {
    const store = words.get(offset);
    eachPiece(offset, offset + WORD, (x, y, width, height) => {
      pen.fillStyle = "#ffffffb0";
      pen.fillRect(x, y, store ? width : 1, height);
      pen.fillStyle = "#111";
      if (!store) return;
      pen.fillRect(x, y, 1, height);
      label([valueText(store), "..."], x, y + 14, width);
      label([placeOf(store), `:${store.line}`], x, y + height - 5, width);
    });
  }
}

function drawChanges() {
  const before = view.op < 0 ? -1 : earlier[view.op];
  if (hasBlock(before)) outline(offsets[before], offsets[before] + sizes[before], true);
  if (hasBlock(view.op)) outline(offsets[view.op], offsets[view.op] + sizes[view.op], false);
  for (const store of currentStores()) outline(store.offset, store.offset + WORD, false);
}

function draw() {
  const ratio = window.devicePixelRatio;
  canvas.width = canvas.clientWidth * ratio;
  canvas.height = canvas.clientHeight * ratio;
  pen.scale(ratio, ratio);
  pen.font = "11px system-ui, sans-serif";
  fill(0, heapBytes(), COLOURS.free);
  labelBlocks(drawBlocks());
  if (showsWords()) drawWords();
  drawChanges();
  pen.fillStyle = "#555";
  for (let row = 0; row < ROWS; row++)
    pen.fillText(`+${numbers.format(view.start + row * view.rowBytes)}`, 0, row * rowPitch() + 16);
  element("range").textContent = `${numbers.format(view.rowBytes)} bytes a row`;
}

function describeRequest() {
  const op = view.op, size = `The heap has ${numbers.format(heapBytes())} bytes.`;
  if (op < 0) return `After mm_init. ${size}`;
  const verb = VERBS[kinds[op]], asked = verb === "free" ? "" : `, ${numbers.format(sizes[op])} bytes`;
  const result = op === data.failed ? ", fails" : sizes[op] ? `, at heap+${offsets[op]}` : "";
  const block = kinds[op] === 5 ? "NULL" : `block ${ids[op]}`;
  return `Request ${op} of 0 to ${data.count - 1}: ${verb} of ${block}${asked}${result}. ${size}`;
}

/** @param {string} tag @param {string} text @param {HTMLElement} parent */
function append(tag, text, parent) {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

/** @param {Store} chosen */
function showSource(chosen) {
  const file = data.files[chosen.file], list = element("source");
  if (!file) return;
  const wrote = currentStores().filter((s) => s.file === chosen.file).map((s) => s.line);
  element("file").textContent = file.name;
  list.textContent = "";
  file.lines.forEach((text, index) => {
    const classes = append("li", text || " ", list).classList;
    classes.toggle("wrote", wrote.includes(index + 1));
    classes.toggle("chosen", index + 1 === chosen.line);
    classes.toggle("suspect", data.suspects.includes(`${file.name}:${index + 1}`));
  });
  const line = /** @type {HTMLElement} */ (list.children[chosen.line - 1]);
  if (line) list.scrollTop = line.offsetTop - list.clientHeight / 2;
}

/**
 * Keeps `offset` at this share of the view.
 * @param {number} rowBytes @param {number} offset @param {number} share
 */
function look(rowBytes, offset, share) {
  let most = LEAST_ROW_BYTES;
  while (most * ROWS < finalBytes()) most += Math.max(LEAST_ROW_BYTES, 2 ** Math.floor(Math.log2(most) - 2));
  view.rowBytes = rowBytes >= most ? most : 2 ** Math.round(Math.log2(Math.max(rowBytes, LEAST_ROW_BYTES)));
  const row = Math.min(Math.floor(offset / view.rowBytes) - Math.floor(share * ROWS),
    Math.ceil(finalBytes() / view.rowBytes) + (showsWords() ? 1 : 0) - ROWS);
  view.start = Math.max(row, 0) * view.rowBytes;
  draw();
}

function showStores() {
  const table = element("stores"), stores = currentStores();
  table.textContent = "";
  const heading = append("tr", "", append("thead", "", table)), body = append("tbody", "", table);
  for (const text of ["word written", "value", "by"]) append("th", text, heading);
  for (const store of stores) {
    const row = append("tr", "", body);
    for (const text of [`heap+${store.offset}`, valueText(store), placeOf(store)]) append("td", text, row);
    row.onclick = () => {
      showSource(store);
      look(LEAST_ROW_BYTES, store.offset, 0.4);
    };
  }
  const suspect = stores.find((store) => placeOf(store) === data.suspects[0]);
  if (stores.length) showSource(suspect || stores[stores.length - 1]);
}

/** Where the request did its work. */
function workplace() {
  const op = hasBlock(view.op) || view.op < 0 ? view.op : earlier[view.op];
  const stores = currentStores();
  return op >= 0 ? offsets[op] : stores.length ? stores[0].offset : 0;
}

const isInView = () => workplace() >= view.start && workplace() < view.start + ROWS * view.rowBytes;

/** @param {number} op */
function go(op) {
  seek(op);
  scrub.value = `${view.op + 1}`;
  element("status").textContent = describeRequest();
  if (data.stores.length) showStores();
  if (isInView()) draw();
  else look(view.rowBytes, workplace(), 0.4);
}

/** @param {number} factor */
function zoom(factor) {
  look(view.rowBytes * factor, isInView() ? workplace() : view.start + (ROWS * view.rowBytes) / 2, 0.4);
}

/** @param {number} rows */
const move = (rows) => look(view.rowBytes, view.start + rows * view.rowBytes, 0);

/** @param {MouseEvent} event */
const offsetAt = (event) => view.start + Math.floor(
  (Math.floor(event.offsetY / rowPitch()) + Math.max(event.offsetX - GUTTER, 0) / plotWidth()) * view.rowBytes);

/** @param {number} offset */
function describePlace(offset) {
  const store = words.get(offset - (offset % WORD));
  const op = holders.find((one) => hasBlock(one) && offset >= offsets[one] && offset < offsets[one] + sizes[one]);
  const when = store && (store.op < 0 ? "mm_init" : `request ${store.op}`);
  return `heap+${offset}` +
    (op === undefined ? "" : `: block ${ids[op]}, ${numbers.format(sizes[op])} bytes, from request ${op}`) +
    (store ? `: ${valueText(store)}, written at ${placeOf(store)} in ${when}` : "");
}

function listen() {
  const page = () => Math.max(10, Math.floor(data.count / 50));
  /** @type {Object<string, () => void>} */
  const keys = {
    ArrowLeft: () => go(view.op - 1), ArrowRight: () => go(view.op + 1),
    PageUp: () => go(view.op - page()), PageDown: () => go(view.op + page()),
    Home: () => go(-1), End: () => go(data.count), ArrowUp: () => move(-1), ArrowDown: () => move(1),
    "+": () => zoom(1 / 2), "=": () => zoom(1 / 2), "-": () => zoom(2), "0": () => look(Infinity, 0, 0),
  };
  document.onkeydown = (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  };
  const buttons = {back: "ArrowLeft", forward: "ArrowRight", "zoom-in": "+", "zoom-out": "-", whole: "0"};
  for (const [id, key] of Object.entries(buttons)) element(id).onclick = keys[key];
  scrub.oninput = () => go(Number(scrub.value) - 1);
  window.onresize = draw;
}

function listenToPointer() {
  let grabbedRow = 0;
  /** @param {MouseEvent} event */
  const rowAt = (event) => Math.floor(event.offsetY / rowPitch());
  canvas.onwheel = (event) => {
    event.preventDefault();
    look(view.rowBytes * (event.deltaY < 0 ? 1 / 2 : 2), offsetAt(event), event.offsetY / canvas.clientHeight);
  };
  canvas.onpointerdown = (event) => {
    const store = words.get(offsetAt(event) - (offsetAt(event) % WORD));
    grabbedRow = rowAt(event);
    if (store) showSource(store);
  };
  canvas.onpointermove = (event) => {
    if (event.buttons && rowAt(event) !== grabbedRow) move(grabbedRow - rowAt(event));
    grabbedRow = rowAt(event);
    element("pointed").textContent = describePlace(offsetAt(event));
  };
}

decode();
element("title").textContent = data.title;
element("story").textContent = data.story;
element("side").hidden = !data.stores.length;
scrub.max = `${data.count}`;
listen();
listenToPointer();
seek(data.start);
look(data.stores.length ? LEAST_ROW_BYTES : Infinity, workplace(), 0.2);
go(data.start);
