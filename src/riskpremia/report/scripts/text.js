// Dates, numbers and elements for people to read. Dates are milliseconds, in UTC.
// Text reaches the page only through `element`, which never reads it as HTML.

const DAY = 86_400_000;

const isoDate = (time) => new Date(time).toISOString().slice(0, 10);
const shortDate = (time) => vega.defaultLocale().utcFormat("%-d %b %Y")(time);

function fixed(value, digits, sign = "") {
  return Number.isNaN(value) ? "–" : vega.defaultLocale().format(`${sign}.${digits}f`)(value);
}

/** A place on a plot's x axis: a date, a number or the name of a bar. */
function placeName(x, type) {
  if (type === "number") return vega.defaultLocale().format(".6~r")(x);
  return type === "date" ? shortDate(x) : x;
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** A row's heading: the trace's label after a swatch of its colour. */
function traceHeading(trace) {
  const swatch = element("span", `swatch ${trace.style}`);
  swatch.style.background = `var(--c${trace.color.slice(1)})`;
  return Object.assign(element("th", "", swatch, trace.label), { scope: "row" });
}

/** A trace's value in a row, with the row's date if it is not the date that was asked for. */
function valueCell(trace, row, asked, digits) {
  const cell = element("td", "", element("b", "", fixed(trace.y[row], digits)));
  if (trace.x[row] !== asked) cell.append(element("small", "", ` on ${shortDate(trace.x[row])}`));
  return cell;
}
