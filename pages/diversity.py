from ensemble_core.ui import views, widgets
from ensemble_core.ui.shell import page

page("Diversity", "Are the members good and different?")
study = widgets.need_study()
tab = views.pick_tab("diversity", study)
views.show_tab("diversity", tab, study)
