from ensemble_core.ui import library, many_tables, two_studies, widgets
from ensemble_core.ui.shell import page

space = page("Studies", "What have I run? Which of two was better? Which method wins over many tables?")
tab = widgets.pick_view("studies", ["Library", "Two studies", "Many tables"])

if tab == "Library":
    library.show(space)
if tab == "Two studies":
    two_studies.show(space)
if tab == "Many tables":
    many_tables.show(space)
