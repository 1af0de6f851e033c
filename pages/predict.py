from ensemble_core.ui.shell import page

page("predict", "")
