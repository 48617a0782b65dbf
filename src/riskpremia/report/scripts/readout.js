// The values at one place of a plot, reached by pointer, tap or keyboard; and zoom by dragging.

const SHORTEST_DRAG = 6; // pixels

/** The rows of a trace to show at `x`. A sparser series of dates shows its latest value. */
function rowsAt(trace, x, xType) {
  if (xType === "date") return [lastAtMost(trace.x, x)].filter((row) => row >= 0);
  return integers(0, trace.x.length - 1).filter((row) => trace.x[row] === x);
}

function valuesAt(plot, x) {
  const rows = plot.traces.flatMap((trace) =>
    rowsAt(trace, x, plot.xType).flatMap((row) => [
      element("tr", "", traceHeading(trace), valueCell(trace, row, x, plot.digits)),
      ...trace.bands.map((name, band) => {
        const ends = ["lower", "upper"].map((end) => fixed(trace[end + band][row], plot.digits));
        return element("tr", "band", element("th", "", name), element("td", "", ends.join(" to ")));
      }),
    ]),
  );
  const heading = (plot.xType === "number" ? `${plot.xTitle}: ` : "") + placeName(x, plot.xType);
  return element("table", "", element("caption", "", heading), ...rows);
}

function place(overlay, sides) {
  for (const [side, pixels] of Object.entries(sides)) overlay.style[side] = `${pixels}px`;
  overlay.hidden = false;
}

class Readout {
  /** `onZoom` is given the span of dates that was dragged over, or null for all of them. */
  constructor(panel, onZoom) {
    Object.assign(this, { panel, onZoom, position: null, dragFrom: null });
    [this.rule, this.brush, this.tip] = ["rule", "brush", "tip"].map((name) =>
      element("div", name),
    );
    this.tip.role = "status";
    panel.append(this.rule, this.brush, this.tip);
    this.hide();
    const handlers = {
      pointerdown: (event) => this.press(event),
      pointermove: (event) => this.point(event),
      pointerup: (event) => this.release(event),
      pointercancel: () => this.hide(),
      pointerleave: (event) => event.pointerType === "mouse" && this.hide(),
      dblclick: () => this.plot.span && onZoom(null),
      keydown: (event) => this.key(event),
      focus: () => panel.matches(":focus-visible") && this.show(this.plot.inView[1]),
      blur: () => this.hide(),
    };
    for (const [name, handle] of Object.entries(handlers)) {
      panel.addEventListener(name, (event) => this.plot?.places.length && handle(event));
    }
  }

  hide() {
    this.rule.hidden = this.brush.hidden = this.tip.hidden = true;
    this.position = this.dragFrom = null;
  }

  show(position) {
    const x = this.plot.places[position];
    if (x === undefined) return;
    this.position = position;
    const { left, top, width, height } = this.plot.area;
    const offset = this.plot.offset(x);
    this.tip.replaceChildren(valuesAt(this.plot, x));
    place(this.tip, { left: 0, top });
    const room = this.panel.clientWidth - this.tip.offsetWidth;
    if (this.plot.xType === "string") {
      place(this.rule, { left, top: top + offset, width, height: 1 });
      place(this.tip, { left: room, top: top + offset + 14 });
    } else {
      const beside = left + offset + (offset > width / 2 ? -14 - this.tip.offsetWidth : 14);
      place(this.rule, { left: left + offset, top, width: 1, height });
      place(this.tip, { left: Math.max(0, Math.min(beside, room)) });
      // On a phone it would hide the lines, so it stands above them.
      if (innerWidth < NARROW) place(this.tip, { top: top - this.tip.offsetHeight });
    }
  }

  point(event) {
    this.show(this.plot.nearest(event));
    if (!this.dragFrom) return;
    const { left, top, height } = this.plot.area;
    const [from, to] = this.dragged().map((x) => this.plot.offset(x));
    place(this.brush, { left: left + from, top, width: to - from, height });
  }

  press(event) {
    this.point(event);
    if (event.pointerType !== "mouse" || event.button || this.plot.xType !== "date") return;
    this.dragFrom = { position: this.position, clientX: event.clientX };
    this.panel.setPointerCapture(event.pointerId);
  }

  release(event) {
    const moved = this.dragFrom && Math.abs(event.clientX - this.dragFrom.clientX) >= SHORTEST_DRAG;
    const span = moved && this.dragged();
    this.dragFrom = null;
    this.brush.hidden = true;
    if (span && span[0] < span[1]) this.onZoom(span);
  }

  dragged() {
    const ends = [this.dragFrom.position, this.position].map((end) => this.plot.places[end]);
    return ends.sort((a, b) => a - b);
  }

  key(event) {
    if (event.key === "Escape") return this.hide();
    const [first, last] = this.plot.inView;
    const leap = Math.ceil((last - first) / 20);
    const step = event.shiftKey ? 20 : 1;
    const moves = { ArrowLeft: -step, ArrowRight: step, PageUp: -leap, PageDown: leap };
    if (this.plot.xType === "string") Object.assign(moves, { ArrowUp: -1, ArrowDown: 1 });
    const move = { ...moves, Home: -Infinity, End: Infinity }[event.key];
    if (move === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.show(Math.max(first, Math.min((this.position ?? last) + move, last)));
  }
}
