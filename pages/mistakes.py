from ensemble_core.ui import decision, widgets
from ensemble_core.ui.shell import page
from ensemble_core.ui.text import note
from ensemble_core.views.mistakes import classes as mistakes
from ensemble_core.views.mistakes import ranking as probabilities

page("Mistakes and drivers", "What will a method get wrong, and what does it rely on?")
study = widgets.need_study()
method = decision.pick_method(study)

rankings = {
    "ROC": probabilities.roc_chart,
    "Precision": probabilities.precision_chart,
    "Reach": probabilities.gains_chart,
}
if study.task.classes:
    views = ["Cut-off"] * (study.task.positive is not None) + ["Confusion", "Classes", *rankings, "Calibration"]
else:
    views = ["Predicted and actual", "Residuals"]
view = widgets.pick_view("mistakes", [*views, "Hard rows", "Drivers"])

if view == "Cut-off":
    decision.cutoff_view(study, method)
elif view == "Confusion":
    widgets.chart(mistakes.confusion_chart, study, method)
elif view == "Classes":
    widgets.chart(mistakes.classes_chart, study, method)
elif view in rankings:
    lacking = "This needs held-out rows both inside and outside the class."
    widgets.chart(rankings[view], study, method, decision.pick_class(study), otherwise=lacking)
elif view == "Calibration":
    widgets.chart(probabilities.calibration_chart, study, method)
elif view == "Predicted and actual":
    widgets.chart(mistakes.actual_chart, study, method)
elif view == "Residuals":
    widgets.chart(mistakes.residuals_chart, study, method)
elif view == "Hard rows":
    decision.hard_rows_view(study)
else:
    decision.drivers_view(study, method)

if view in ("Confusion", "Classes") and study.decision.cutoff is not None:
    note(mistakes.OWN_ANSWERS)
