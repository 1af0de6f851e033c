from ensemble_core.ui import combine, views, widgets
from ensemble_core.ui.shell import page
from ensemble_core.views.combine.rules import Rules

page("Combine", "Which voting rule, and which members, do best?")
study = widgets.need_study()
tab = views.pick_tab("combine", study)

for view in views.show_tab("combine", tab, study):
    if isinstance(view, Rules):
        combine.explain_rules(study)
        combine.offer_to_keep(view)
