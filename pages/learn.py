from ensemble_core.ui.shell import page

page("learn", "")
