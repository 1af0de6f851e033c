// Loads Streamlit's Plotly before the first chart needs it, and draws one unseen, since a first drawing is slow.
window.labPlotly ??= import("MODULE").then(() => {
  const marks = { x: [1, 2], y: [1, 2], text: ["a", "b"] };
  const data = [{ ...marks, type: "bar" }, { ...marks, mode: "lines+markers+text" }];
  return window.Plotly.toImage({ data, layout: { xaxis: { title: { text: "x" } } } }, { format: "svg" });
});
