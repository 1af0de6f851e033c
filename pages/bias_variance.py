from ensemble_core.ui import results, views, widgets
from ensemble_core.ui.shell import page
from ensemble_core.views.bias_variance.error import ErrorBars

page(
    "Bias and variance",
    "Why does an ensemble help here, or not? Variance is the error that comes from the luck of the training rows; "
    "averaging removes it. Bias is what a method gets wrong whichever rows it sees; boosting can lower it. "
    "Noise in the target cannot be told apart from bias, so the two are shown together.",
)
study = widgets.need_study()
tab = views.pick_tab("bias_variance", study)

if views.show_tab("bias_variance", tab, study) and tab == ErrorBars.tab:
    results.offer_tighter_figures(study)
