from ensemble_core.ui import views, widgets
from ensemble_core.ui.shell import page

page("Mistakes and drivers", "What will a method get wrong, and what does it rely on?")
study = widgets.need_study()
tab = views.pick_tab("mistakes", study)
views.show_tab("mistakes", tab, study)
