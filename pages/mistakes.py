from ensemble_core.ui import segments, views, widgets
from ensemble_core.ui.shell import page

page("Mistakes and drivers", "What does a method rely on, and what will it get wrong?")
study = widgets.need_study()
tab = views.pick_tab("mistakes", study)
if tab == "Drivers":
    segments.warn_of_weakest(study)
views.show_tab("mistakes", tab, study)
if tab == "Segments":
    segments.offer_held_out(study)
