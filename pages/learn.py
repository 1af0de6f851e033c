from ensemble_core.ui import learn, prefetch, views
from ensemble_core.ui.shell import page
from ensemble_core.views.learn.voting import WhyVote

page("Learn", "How does each family work? Made-up examples whose truth is known.")
families = "The families"
tab = views.pick_tab("learn", None, families)

if tab not in (WhyVote.tab, families):
    prefetch.load_learners().join()
if tab == families:
    learn.show_families()
else:
    views.show_tab("learn", tab, None)
prefetch.load_learners()
