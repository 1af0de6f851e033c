"""The least that a Streamlit page with a chart can do: the yardstick for `benchmarks.pages`."""

import random

import plotly.graph_objects as go
import streamlit as st

st.title("Bare")
st.segmented_control("View", ["One", "Two"], default="One")
st.plotly_chart(go.Figure(go.Scatter(y=[random.random() for _ in range(20)])))
