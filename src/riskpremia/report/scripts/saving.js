// Charts and tables as files, made in the browser.

function download(title, extension, content) {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["riskpremia"];
  const link = element("a");
  link.download = `${[...words.join("-")].slice(0, 60).join("")}.${extension}`;
  link.href = URL.createObjectURL(content);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Text that a spreadsheet would evaluate gets an apostrophe, as in series.csv. */
function csvCell(value) {
  if (typeof value !== "string") return Number.isNaN(value) ? "" : (value ?? "");
  const text = /^\s*[=+\-@]/.test(value) && !/^[+-][\d.]+$/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function saveCsv(title, rows) {
  const marked = rows.map((row, n) => (REPORT.simulated ? [...row, n ? 1 : "simulated"] : row));
  const text = marked.map((row) => `${row.map(csvCell).join(",")}\r\n`).join("");
  const mark = /[^\0-\x7f]/.test(text) ? "\ufeff" : ""; // tells Excel that the text is UTF-8
  download(title, "csv", new Blob([mark, text], { type: "text/csv" }));
}

/** The heading of each of a trace's fields. */
function headings(trace, plot) {
  const shared = plot.traces.some((other) => other !== trace && other.label === trace.label);
  const label = shared && trace.style === "dots" ? `${trace.label} (points)` : trace.label;
  const limits = trace.bands.flatMap((name, band) =>
    ["lower", "upper"].map((end) => [end + band, `${label}, ${name}, ${end}`]),
  );
  return [["y", label], ...limits];
}

/** Every number of a plot that is in view, as a map of heading to value for each place. */
function plotRows(plot) {
  const rowsByPlace = new Map([...plot.places].map((x) => [x, []]));
  for (const trace of plot.traces) {
    const fields = headings(trace, plot);
    let repeat = 0; // points may share a place
    for (const row of integers(...rowsWithin(trace, plot.span))) {
      const x = trace.x[row];
      repeat = x === trace.x[row - 1] ? repeat + 1 : 0;
      const rows = rowsByPlace.get(x);
      rows[repeat] ??= new Map([[plot.xTitle, plot.xType === "date" ? isoDate(x) : x]]);
      for (const [field, heading] of fields) rows[repeat].set(heading, trace[field][row]);
    }
  }
  return [...rowsByPlace.values()].flat();
}

/** Several plots are stacked, each named in a first column. */
function saveNumbers(chart, plots) {
  const several = plots.length > 1;
  const names = plots.flatMap((plot) => plot.traces.flatMap((trace) => headings(trace, plot)));
  const header = [...new Set([...plots.map((plot) => plot.xTitle), ...names.map(([, n]) => n)])];
  const rows = plots.flatMap((plot) =>
    plotRows(plot).map((row) => [
      ...(several ? [plot.title] : []),
      ...header.map((n) => row.get(n)),
    ]),
  );
  saveCsv(chart.title, [several ? ["Panel", ...header] : header, ...rows]);
}

/** The chart as `--export` draws it, over the dates in view. */
async function saveImage(chart, plots, span, format) {
  const spec = structuredClone(chart.spec);
  (spec.concat ?? [spec]).forEach((view, number) => (view.layer = plots[number].layersToSave()));
  const view = vegaView({ ...spec, params: [{ name: "span", value: span }], padding: 12 });
  if (format === "svg") {
    download(chart.title, format, new Blob([await view.toSVG()], { type: "image/svg+xml" }));
  } else {
    (await view.toCanvas(2)).toBlob((image) => download(chart.title, format, image));
  }
  view.finalize();
}
