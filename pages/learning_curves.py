from ensemble_core.charts import boosting_rounds
from ensemble_core.charts import curves as charts
from ensemble_core.ui import deeper, widgets
from ensemble_core.ui.shell import page

page("Learning curves", "Would more rows, more members or a simpler model help?")
study = widgets.need_study()
scored = ["Rows", "Members", "Complexity", "Wrong labels"]
view = widgets.pick_view("learning_curves", [*scored, "Boosting rounds", "Heavy rows"])
metric = widgets.pick_metric(study) if view in scored else study.metric()
ranked = widgets.ranked(study)

if view == "Rows":
    curved = [method for method in ranked if method.spec.curves]
    learners = [method for method in curved if method.spec.role == "learner"]
    methods = widgets.pick_methods("row_curves", curved, list(dict.fromkeys([*curved[:2], *learners[:1]])))
    missing = "Choose a method above. If its curve is missing, press Run on the Methods page."
    widgets.chart(charts.rows_chart, study, methods, metric, otherwise=missing)
elif view == "Members":
    growing = [method for method in ranked if len(study.outer_results(method)[0].sizes) > 1]
    methods = widgets.pick_methods("size_curves", growing, [m for m in growing if "members" in m.settings][:4])
    widgets.chart(charts.members_chart, study, methods, metric, otherwise="Choose an ensemble with members or rounds.")
elif view == "Complexity":
    deeper.one_setting(study, metric)
elif view == "Wrong labels":
    deeper.wrong_labels(study, metric)
elif view == "Boosting rounds":
    widgets.chart(boosting_rounds.rounds_chart, study, deeper.pick_boosted(study))
elif view == "Heavy rows":
    deeper.hard_rows(study)
