"""The dashboard: `streamlit run app.py`."""

from ensemble_core.ui.shell import run_app

run_app()
