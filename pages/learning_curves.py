from ensemble_core.ui import deeper, offered, state, widgets
from ensemble_core.ui.shell import page
from ensemble_core.views.learning_curves import boosting as boosting_rounds
from ensemble_core.views.learning_curves import curves as charts

page("Learning curves", "Would more rows, more members or a simpler model help?")
study = widgets.need_study()
scored = ["Rows", "Members", "Complexity", "Wrong labels"]
view = widgets.pick_view("learning_curves", [*scored, "Boosting rounds", "Heavy rows"])
metric = widgets.pick_metric(study) if view in scored else study.metric()

if view == "Rows":
    methods = widgets.pick_methods("row_curves", *state.computed(offered.by_rows, study))
    missing = "Choose a method above. If its curve is missing, press Run on the Methods page."
    widgets.chart(charts.rows_chart, study, methods, metric, otherwise=missing)
elif view == "Members":
    methods = widgets.pick_methods("size_curves", *state.computed(offered.by_members, study))
    widgets.chart(charts.members_chart, study, methods, metric, otherwise="Choose an ensemble with members or rounds.")
elif view == "Complexity":
    deeper.one_setting(study, metric)
elif view == "Wrong labels":
    deeper.wrong_labels(study, metric)
elif view == "Boosting rounds":
    widgets.chart(boosting_rounds.rounds_chart, study, deeper.pick_boosted(study))
elif view == "Heavy rows":
    deeper.hard_rows(study)
