// A chart on the page: its plots, and the controls that act on them all.

class Figure {
  constructor(root) {
    this.root = root;
    this.menu = root.querySelector("select");
    this.plots = [];
    this.span = null;
    this.work = Promise.resolve();
    this.zoom = this.zoom.bind(this);
    const dates = root.querySelector(".dates");
    this.controls = dates && new SpanControls(dates, this.zoom);
    this.menu?.addEventListener("change", () => this.draw());
    for (const button of root.querySelectorAll("[data-save]")) {
      button.onclick = () => this.queue(() => this.save(button.dataset.save));
    }
  }

  /** Run a task after those in hand, since Vega draws asynchronously. */
  queue(task) {
    this.root.ariaBusy = true;
    const work = this.work.then(task).catch((error) => {
      this.root.append(element("p", "caution", "This chart could not be drawn."));
      console.error(error);
    });
    this.work = work;
    return work.then(() => (this.root.ariaBusy = this.work !== work));
  }

  draw() {
    return this.queue(async () => {
      this.width = this.root.clientWidth;
      this.options ??= await inflate(this.root.dataset.options).json();
      this.chart = this.options[this.menu?.selectedIndex ?? 0];
      const { title, subtitle, spec, plots } = this.chart;
      const specs = spec.concat ?? [spec];
      for (const plot of this.plots) plot.view.finalize();
      this.plots = await Promise.all(plots.map((plot, n) => Plot.load(plot, specs[n])));
      this.root.querySelector("figcaption strong").textContent = title;
      this.root.querySelector("figcaption span").textContent = subtitle;
      this.layOut();
      for (const [number, readout] of this.readouts.entries()) {
        await this.plots[number].draw(readout.panel.firstChild, this.span);
        readout.plot = this.plots[number];
      }
      const dated = this.plots.filter((plot) => plot.xType === "date");
      const dates = new Set(dated.flatMap((plot) => [...plot.places]));
      this.controls?.offer(Float64Array.from(dates).sort());
      this.showSpan();
    });
  }

  /** A titled box for each plot. Boxes are kept between drawings, so the page does not jump. */
  layOut() {
    const box = this.root.querySelector(".panels");
    if (this.readouts?.length !== this.plots.length) {
      this.readouts = this.plots.map(() => {
        const panel = Object.assign(element("div", "panel", element("div")), { tabIndex: 0 });
        panel.role = "application";
        return new Readout(panel, this.zoom);
      });
      const cell = ({ panel }) =>
        element("div", "", element("h3"), panel, element("div", "change"));
      box.replaceChildren(...this.readouts.map(cell));
      box.classList.toggle("several", this.plots.length > 1);
    }
    this.readouts.forEach(({ panel }, number) => {
      const { title } = this.plots[number];
      panel.previousSibling.textContent = title;
      panel.ariaLabel = `${title || this.chart.title}. The arrow keys read its values.`;
    });
  }

  zoom(span) {
    this.span = span;
    return this.queue(async () => {
      if (span !== this.span) return; // the reader has already chosen another
      for (const plot of this.plots) await plot.zoom(span);
      this.showSpan();
    });
  }

  showSpan() {
    this.controls?.show(this.span);
    for (const readout of this.readouts) {
      readout.hide();
      readout.panel.nextSibling.replaceChildren(readout.plot.span ? changeTable(readout.plot) : "");
    }
  }

  save(format) {
    if (format === "csv") return saveNumbers(this.chart, this.plots);
    return saveImage(this.chart, this.plots, this.span, format);
  }
}
