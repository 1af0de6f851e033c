// Saves a chart as a picture for a slide: one width on every screen, on white, under its question and its finding.
// Streamlit's sanitiser drops a script that holds anything like an HTML tag, even in a string.
if (!window.labSavesPictures) {
  window.labSavesPictures = true;
  document.addEventListener("click", async (event) => {
    const button = event.target.closest("button[data-picture]");
    if (!button) return;
    const { plot, figure, name, title, finding, lines } = button.closest(".lab-pictures").dataset;
    const shown = figure ? JSON.parse(figure) : document.querySelector(`${plot}.js-plotly-plot, ${plot} .js-plotly-plot`);
    if (!shown) return;

    const layout = structuredClone(shown.layout);
    const side = 24;
    const head = 68 + 19 * Number(lines);
    const height = layout.height + head + side;
    const { l, r, t, b } = layout.margin;
    layout.margin = { l: l + side, r: r + side, t: t + head, b: b + side };
    layout.paper_bgcolor = "white";
    layout.font.family = "Arial, Helvetica, sans-serif"; // a picture cannot use the page's own font
    const width = 1100;
    const subtitle = { text: finding, font: { size: 14, weight: 400 } };
    layout.title = { text: title, font: { size: 22, weight: 700 }, subtitle };
    Object.assign(layout.title, { x: side / width, xanchor: "left", y: 1 - side / height, yanchor: "top" });
    if (layout.legend?.yref === "container") Object.assign(layout.legend, { x: side / width, y: 1 - head / height });
    const format = button.dataset.picture;
    const options = { format, filename: name, width, height, scale: format === "png" ? 2 : 1 };
    if (!window.Plotly) await window.labPlotly; // the dashboard is still loading it
    window.Plotly.downloadImage({ data: shown.data, layout }, options);
  });
}
