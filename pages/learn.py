from ensemble_core.ui import learn, widgets
from ensemble_core.ui.shell import page

page("Learn", "How does each family work? These examples use made-up data whose truth is known, not your table.")

views = {
    "Why vote?": learn.voting_view,
    "Boundaries": learn.boundaries_view,
    "AdaBoost": learn.adaboost_view,
    "Gradient boosting": learn.gradient_view,
    "Noise, bias and variance": learn.spread_view,
    "The families": learn.families_view,
}
views[widgets.pick_view("learn", list(views))]()
