// Choosing a span of dates, and the change in each series over it. A span of null is all dates.

const PRESET_MONTHS = { "3M": 3, "1Y": 12, "5Y": 60, "10Y": 120, "25Y": 300 };

/** The same day some months earlier; the end of a month stays the end of a month. */
function monthsBefore(time, months) {
  const date = new Date(time);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth() - months];
  const monthEnd = Date.UTC(year, month + 1, 0);
  if (new Date(time + DAY).getUTCDate() === 1) return monthEnd;
  return Math.min(Date.UTC(year, month, date.getUTCDate()), monthEnd);
}

class SpanControls {
  constructor(box, onZoom) {
    Object.assign(this, { box, onZoom });
    this.inputs = [...box.querySelectorAll("input")];
    for (const input of this.inputs) input.addEventListener("input", () => this.read());
    box.addEventListener("focusout", () => this.show(this.span));
  }

  /** Offer the presets that suit these dates: shorter than all of them, and with a few inside. */
  offer(dates) {
    this.whole = [dates[0], dates.at(-1)];
    this.presets = new Map();
    for (const [name, months] of Object.entries(PRESET_MONTHS)) {
      const start = lastAtMost(dates, monthsBefore(dates.at(-1), months));
      const suits = start > dates.length / 20 && dates.length - start > 6;
      if (suits) this.presets.set(element("button", "", name), [dates[start], dates.at(-1)]);
    }
    this.presets.set(element("button", "", "All"), null);
    for (const [button, span] of this.presets) button.onclick = () => this.onZoom(span);
    this.box.querySelector(".presets").replaceChildren(...this.presets.keys());
    const [min, max] = this.whole.map(isoDate);
    for (const input of this.inputs) Object.assign(input, { min, max });
  }

  show(span) {
    this.span = span;
    for (const [button, preset] of this.presets) button.ariaPressed = `${preset}` === `${span}`;
    this.inputs.forEach((input, end) => {
      if (input !== document.activeElement) input.valueAsNumber = (span ?? this.whole)[end];
      input.ariaInvalid = false;
    });
  }

  /** A date that is half typed, or out of order, is marked and changes nothing. */
  read() {
    const [from, to] = this.inputs.map((input) => input.valueAsNumber);
    const span = [Math.max(from, this.whole[0]), Math.min(to, this.whole[1])];
    if (span[0] < span[1]) this.onZoom(span);
    else for (const input of this.inputs) input.ariaInvalid = true;
  }
}

/** Each line's value at both ends of its plot's span, and the change. */
function changeTable(plot) {
  const [from, to] = plot.span;
  const rows = plot.traces.flatMap((trace) => {
    const [first, last] = [Math.max(lastAtMost(trace.x, from), 0), lastAtMost(trace.x, to)];
    if (trace.style !== "line" || last <= first) return [];
    const change = element("b", "", fixed(trace.y[last] - trace.y[first], plot.digits, "+"));
    const ends = [
      valueCell(trace, first, from, plot.digits),
      valueCell(trace, last, to, plot.digits),
    ];
    return element("tr", "", traceHeading(trace), ...ends, element("td", "", change));
  });
  const headings = [plot.unit, shortDate(from), shortDate(to), "Change"];
  const head = element("tr", "", ...headings.map((text) => element("th", "", text)));
  return rows.length
    ? element("table", "", element("thead", "", head), element("tbody", "", ...rows))
    : "";
}
