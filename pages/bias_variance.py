from ensemble_core.ui import deeper, widgets
from ensemble_core.ui.shell import page
from ensemble_core.views.bias_variance import error as charts

page(
    "Bias and variance",
    "Why does an ensemble help here, or not? Variance is the error that comes from the luck of the training rows; "
    "averaging removes it. Bias is what a method gets wrong whichever rows it sees; boosting can lower it. "
    "Noise in the target cannot be told apart from bias, so the two are shown together.",
)
study = widgets.need_study()
views = ["Error", "Map", "By rows", "By members"]
view = widgets.pick_view("bias_variance", [*views, "Helpful variance"] if study.task.classes else views)

unfitted = "The fits for this chart have not been run. Press Run on the Methods page."
if view == "Error":
    widgets.chart(charts.bars_chart, study, otherwise=unfitted)
    deeper.offer_tighter_figures(study)
elif view == "Map":
    widgets.chart(charts.map_chart, study, otherwise=unfitted)
elif view == "By rows":
    deeper.terms_by_rows(study)
elif view == "By members":
    deeper.terms_by_members(study)
elif view == "Helpful variance":
    deeper.helpful_variance(study)
