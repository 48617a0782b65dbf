// Tables: their CSV buttons, a cue where they scroll sideways, and unfolding them for print.

for (const root of document.querySelectorAll(".table")) {
  const { title, rows } = JSON.parse(root.querySelector("script").textContent);
  root.querySelector("[data-save]").onclick = () => saveCsv(title, rows);

  const scroller = root.querySelector(".scroll");
  const cue = () => {
    const hidden = scroller.scrollWidth - scroller.clientWidth;
    root.classList.toggle("wide", hidden > 1);
    root.classList.toggle("more", hidden - scroller.scrollLeft > 1);
    scroller.tabIndex = hidden > 1 ? 0 : -1;
  };
  scroller.addEventListener("scroll", cue);
  new ResizeObserver(cue).observe(scroller);
}

addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  const toggle = () => folded.forEach((details) => (details.open = !details.open));
  toggle();
  addEventListener("afterprint", toggle, { once: true });
});
