from ensemble_core.ui import ahead, learn, widgets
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
view = widgets.pick_view("learn", list(views))
if view not in ("Why vote?", "The families"):
    ahead.load_learners().join()
views[view]()
ahead.load_learners()
