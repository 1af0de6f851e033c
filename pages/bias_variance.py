from ensemble_core.ui import results, views, widgets
from ensemble_core.ui.shell import page
from ensemble_core.views.bias_variance.error import ErrorBars

page("Bias and variance", "Why does an ensemble help here, or not?")
study = widgets.need_study()
tab = views.pick_tab("bias_variance", study)

if views.show_tab("bias_variance", tab, study) and tab == ErrorBars.tab:
    results.offer_tighter_figures(study)
