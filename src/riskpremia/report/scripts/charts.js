// Draw the charts from the top of the page down, and again when their width changes.

const figures = [...document.querySelectorAll("figure.chart")].map((root) => new Figure(root));

async function drawAll() {
  for (const figure of figures) {
    if (figure.width !== figure.root.clientWidth) await figure.draw();
    await new Promise((resume) => setTimeout(resume)); // lets the browser paint
  }
  document.body.dataset.drawn = "yes";
}

let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(drawAll, 200);
});
drawAll();
