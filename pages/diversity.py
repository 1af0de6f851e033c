from ensemble_core.ui import deeper, offered, state, widgets
from ensemble_core.ui.shell import page
from ensemble_core.ui.text import grid, heading
from ensemble_core.views.diversity import pairs as charts
from ensemble_core.views.diversity import votes as vote_quality
from ensemble_core.views.diversity.margins import with_a_vote
from ensemble_core.wording import number

page(
    "Diversity",
    "Are the members good and different? Members that make the same mistakes cannot correct each other. "
    "Gradient boosting and XGBoost are not here: their rounds are corrections, not opinions of their own.",
)
study = widgets.need_study()
ensembles, usual = state.computed(offered.voters, study)
if not ensembles:
    widgets.dead_end("This page needs an ensemble of voters, such as bagging or a forest.", "methods", "Add one")

views = ["Good and different", "Alone and together", "Pairs", "Measures"]
view = widgets.pick_view("diversity", [*views, "The vote", "Margins"] if study.task.classes else [*views, "Averaging"])

if view == "Good and different":
    methods = widgets.pick_methods("clouds", ensembles, usual, "Ensembles")
    widgets.chart(charts.kappa_error_chart, study, methods, otherwise="Choose an ensemble above.")
elif view == "Alone and together":
    widgets.chart(charts.teamwork_chart, study)
elif view == "Pairs":
    widgets.chart(charts.heat_map, study, deeper.pick_ensemble("ensemble", ensembles))
elif view == "Measures":
    table = state.computed(charts.measures_table, study)
    heading(
        "How diverse is each ensemble?", "Means over the folds. Diversity alone is no virtue: coin tosses have plenty."
    )
    grid(list(table), [[cell if isinstance(cell, str) else number(cell) for cell in row] for row in table.to_numpy()])
    widgets.download(table, "diversity_measures")
    grid(
        ["Measure", "More diverse when", "What it is"],
        [(m.label, m.direction, m.help) for m in charts.measures_of(study)],
    )
elif view == "Averaging":
    widgets.chart(charts.ambiguity_chart, study)
elif not (voting := [method for method in ensembles if method in state.computed(with_a_vote, study)]):
    widgets.dead_end(
        "This needs members that vote, as in a forest. These ones are combined by learning.", "methods", "Add one"
    )
elif view == "The vote":
    widgets.chart(vote_quality.condorcet_chart, study, deeper.pick_ensemble("jury", voting))
    widgets.chart(vote_quality.good_and_bad_chart, study)
elif view == "Margins":
    methods = widgets.pick_methods("margins", voting, voting[:4], "Ensembles")
    widgets.chart(vote_quality.margins_chart, study, methods, otherwise="Choose an ensemble above.")
    no_forest = "Strength and correlation need bagging or a forest whose members make some mistakes."
    widgets.chart(vote_quality.strength_chart, study, otherwise=no_forest)
