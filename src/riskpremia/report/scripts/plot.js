// One pair of axes, drawn by Vega at the width of its box.

const FONT = getComputedStyle(document.body).fontFamily;
const NARROW = 480;

function vegaView(spec) {
  const compiled = vegaLite.compile(spec, { config: { font: FONT } }).spec;
  return new vega.View(vega.parse(compiled), { renderer: "none", logLevel: vega.Error });
}

/** A copy of a layer whose dates run over the parameter `span`, or over all its data. */
function zoomable(original) {
  const layer = structuredClone(original);
  if (layer.encoding.x?.type === "temporal") {
    layer.encoding.x.scale.domainRaw = { expr: "span" };
    if (["line", "area", "rect"].includes(layer.mark.type)) layer.mark.clip = true;
  }
  return layer;
}

function fitLegend(layer, width) {
  const color = layer.encoding.color;
  if (!color?.legend) return layer;
  const longest = Math.max(...color.scale.domain.map((label) => label.length));
  color.legend.columns = Math.max(1, Math.floor((width - 50) / (6.4 * longest + 36)));
  return layer;
}

class Plot {
  /** `described` comes from chartdata.py, and `spec` is this plot's part of its chart's. */
  static async load(described, spec) {
    const loading = described.traces.map((trace) => loadTrace(trace, described.xType));
    const plot = Object.assign(new Plot(), described, { spec, traces: await Promise.all(loading) });
    const places = [...new Set(plot.traces.flatMap((trace) => [...trace.x]))];
    plot.places = plot.xType === "string" ? places : Float64Array.from(places).sort();
    return plot;
  }

  async draw(box, span) {
    this.width = box.clientWidth;
    const { layer, height, view } = this.spec;
    this.view = vegaView({
      layer: layer.map((each) => fitLegend(zoomable(each), this.width)),
      params: [{ name: "span", value: null }],
      width: this.width,
      height: this.width < NARROW && this.xType !== "string" ? Math.min(height, 220) : height,
      autosize: { type: "fit-x", contains: "padding", resize: true },
      padding: 2,
      background: "transparent",
      view,
    });
    this.drawing = element("div");
    this.view.renderer("svg").initialize(this.drawing);
    await this.zoom(span);
    box.replaceChildren(this.drawing);
  }

  async zoom(span) {
    this.span = this.xType === "date" ? span : null;
    this.traces.forEach((trace, number) => {
      this.view.data(`trace${number}`, records(trace, this.span, this.width));
    });
    await this.view.signal("span", this.span).runAsync();
  }

  /** The layers as they now stand, with their numbers inside, for an image. */
  layersToSave() {
    return this.spec.layer.map(zoomable).map((layer) => {
      const trace = this.traces[layer.data.name?.replace("trace", "")];
      if (trace) layer.data = { values: records(trace, this.span, 2 * this.spec.width) };
      return layer;
    });
  }

  /** Where the area inside the axes lies, in pixels from the corner of the drawing. */
  get area() {
    const [left, top] = this.view.origin();
    const padding = this.view.padding();
    const [width, height] = [this.view.width(), this.view.height()];
    return { left: left + padding.left, top: top + padding.top, width, height };
  }

  /** The first and last of `places` that are in view. */
  get inView() {
    return rowsWithin({ x: this.places }, this.span);
  }

  /** How far into the area a place lies: across, or down for the name of a bar. */
  offset(x) {
    if (this.xType !== "string") return this.view.scale("x")(x);
    const scale = this.view.scale("y");
    return scale(x) + scale.bandwidth() / 2;
  }

  /** The position in `places` that is nearest a pointer. */
  nearest({ clientX, clientY }) {
    const corner = this.drawing.getBoundingClientRect();
    const { left, top } = this.area;
    const at = this.xType === "string" ? clientY - corner.top - top : clientX - corner.left - left;
    const positions = integers(...this.inView);
    const distances = positions.map((position) =>
      Math.abs(this.offset(this.places[position]) - at),
    );
    const closest =
      positions[distances.indexOf(distances.reduce((a, b) => Math.min(a, b), Infinity))];
    if (this.xType !== "date") return closest;
    // Where many dates share a pixel, the end of a month is the one that readers look for.
    const underPointer = positions.filter((_, n) => distances[n] <= 0.5);
    const month = (position) => new Date(this.places[position]).getUTCMonth();
    const ends = underPointer.filter((position) => month(position) !== month(position + 1));
    return ends.find((position) => month(position) === 11) ?? ends.at(-1) ?? closest;
  }
}
