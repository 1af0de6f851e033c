from ensemble_core.ui import views, widgets
from ensemble_core.ui.shell import page

page("Learning curves", "Would more rows, more members or a simpler model help?")
study = widgets.need_study()
tab = views.pick_tab("learning_curves", study)
views.show_tab("learning_curves", tab, study)
