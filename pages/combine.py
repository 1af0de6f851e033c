from ensemble_core.ui import combine, widgets
from ensemble_core.ui.shell import page
from ensemble_core.ui.text import callout

page("Combine", "Which voting rule, and which members, do best? The members' answers are stored, so none is refitted.")
study = widgets.need_study()
members = combine.pick_members(study)
views = ["Rules", "Declining to answer", "How many members", "Weights"]
view = widgets.pick_view("combine", views)

if view == "Rules":
    combine.rules_view(study, members, widgets.pick_metric(study))
elif view == "How many members":
    combine.growth_view(study, members, widgets.pick_metric(study))
elif view == "Weights":
    combine.weights_view(study, members)
elif study.task.classes:
    combine.declining_view(study, members)
else:
    callout("These rules decline a row when too few members name the same class. This target is a number.")
