from ensemble_core.ui import widgets
from ensemble_core.ui.shell import page

space = page("Studies", "What have I run? Which of two was better? Which method wins over many tables?")
library = "Library"
two_studies = "Two studies"
many_tables = "Many tables"
tab = widgets.pick_view("studies", [library, two_studies, many_tables])
