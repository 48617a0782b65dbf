// The charts' numbers: unpacking them, finding dates in them, and choosing the rows to draw.

const REPORT = JSON.parse(document.getElementById("report-data").textContent);
const MISSING = -(2 ** 31);
const unpacked = new Map();

/** Deflated bytes in base 64, as a response to read. */
function inflate(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate")));
}

/** The inverse of `pack` in chartdata.py. */
async function unpack({ decimals, bytes }) {
  const planes = new Uint8Array(await inflate(bytes).arrayBuffer());
  const values = new Float64Array(planes.length / 4);
  const scale = Number(`1e${Math.abs(decimals)}`);
  let whole = 0;
  for (let row = 0; row < values.length; row++) {
    let zigzag = 0;
    for (let plane = 0; plane < 4; plane++) {
      zigzag |= planes[plane * values.length + row] << (8 * plane);
    }
    whole = (whole + ((zigzag >>> 1) ^ -(zigzag & 1))) | 0;
    values[row] = whole === MISSING ? NaN : decimals > 0 ? whole / scale : whole * scale;
  }
  return values;
}

function column(position) {
  if (!unpacked.has(position)) unpacked.set(position, unpack(REPORT.columns[position]));
  return unpacked.get(position);
}

/** A trace with its numbers, as `x`, `y`, `lower0` and so on; `fields` names all but `x`. */
async function loadTrace(described, xType) {
  const names = Object.keys(described.columns);
  const columns = await Promise.all(Object.values(described.columns).map(column));
  const trace = { ...described, x: described.names, fields: names.filter((name) => name !== "x") };
  names.forEach((name, position) => (trace[name] = columns[position]));
  if (xType === "date") trace.x = trace.x.map((days) => days * DAY);
  return trace;
}

/** The last position in a rising array whose value is at most `value`, or -1. */
function lastAtMost(rising, value) {
  let [low, high] = [0, rising.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rising[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

const integers = (first, last) => Array.from({ length: last - first + 1 }, (_, n) => first + n);

/** The first and last rows of a trace inside a span of dates, or of all of it without one. */
function rowsWithin(trace, span) {
  if (!span) return [0, trace.x.length - 1];
  return [lastAtMost(trace.x, span[0] - 1) + 1, lastAtMost(trace.x, span[1])];
}

/** The rows to draw. A line runs on to the edges, and keeps only each pixel's high and low. */
function rowsToDraw(trace, span, pixels) {
  let [first, last] = rowsWithin(trace, span);
  if (trace.style !== "line") return integers(first, last);
  if (span && first > 0 && trace.x[first] > span[0]) first--;
  if (span && last < trace.x.length - 1 && trace.x[last] < span[1]) last++;
  const step = Math.floor((last - first) / pixels);
  if (step <= 2) return integers(first, last);
  const kept = new Set([first]);
  for (let start = first; start <= last; start += step) {
    let [low, high] = [start, start];
    for (let row = start; row <= Math.min(start + step - 1, last); row++) {
      if (trace.y[row] < trace.y[low]) low = row;
      if (trace.y[row] > trace.y[high]) high = row;
    }
    kept.add(Math.min(low, high)).add(Math.max(low, high));
  }
  return [...kept.add(last)];
}

/** Those rows as Vega's records. */
function records(trace, span, pixels) {
  return rowsToDraw(trace, span, pixels).map((row) => {
    const record = { x: trace.x[row] };
    for (const name of trace.fields) record[name] = trace[name][row];
    return record;
  });
}
