"""Bias and variance by the number of rows and of members, and Domingos' terms."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from ensemble_core.analysis.bias_variance import by_rows
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.views import style
from ensemble_core.views.bias_variance.error import terms_table
from ensemble_core.views.bias_variance.pieces import Trials, domingos_terms, wood_terms
from ensemble_core.views.learning_curves.curves import banded_curve, log_axis
from ensemble_core.views.marks import ON_CLASSES, error_title, ledger, line, panels
from ensemble_core.views.style import Chart
from ensemble_core.wording import number


def _trained_on(study: Study, trials: Trials) -> str:
    return (
        f"These models learned from {trials.count} separate pieces of the training rows, about {trials.rows:,} rows "
        "each, so they usually err more than on the leaderboard."
    ) + " With so few pieces, the bias tends to be overstated." * bool(study.task.classes)


def by_rows_chart(study: Study, methods: Sequence[Method]) -> Chart | None:
    curves = {method: points for method in methods if len(points := by_rows(study, method)) > 1}
    if not curves:
        return None
    biases, variances = [], []
    for method, points in curves.items():
        rows = [point.rows for point in points]
        biases += banded_curve(study, method, rows, [point.bias for point in points], len(curves))
        variances += banded_curve(study, method, rows, [point.variance for point in points], len(curves))
    everything = [point for points in curves.values() for point in points]
    figure = panels(
        {"Bias + noise": biases, "Variance": [trace.update(showlegend=False) for trace in variances]},
        "Training rows",
        540,
        xaxis=log_axis([point.rows for point in everything]),
        **style.SIDE_LEGEND,
    )
    few, *_, many = max(curves.values(), key=lambda points: points[0].error.mean - points[-1].error.mean)
    reading = (
        f"From {few.rows:,} rows to {many.rows:,}, the variance of {few.method.label} goes from "
        f"{number(few.variance.mean)} to {number(many.variance.mean)}, and its bias + noise from "
        f"{number(few.bias.mean)} to {number(many.bias.mean)}. The two panels add up to the "
        f"{error_title(study).lower()}. A part that has stopped falling is unlikely to be cured by more rows."
    )
    return Chart("Which part of the error do more rows remove?", reading, figure, terms_table(everything))


def wood_chart(study: Study, method: Method, trials: Trials) -> Chart:
    found = wood_terms(study, method, trials)
    sizes, terms = list(found), list(found.values())
    together = "vote" if study.task.classes else "average"
    traces = [
        line("A member's bias + noise", sizes, [t.bias for t in terms], style.BLUE, "dot"),
        line("plus its variance", sizes, [t.variance for t in terms], style.ORANGE, "dot"),
        line("less their diversity", sizes, [t.diversity for t in terms], style.GREEN, "dash"),
        line(f"is the error of their {together}", sizes, [t.error for t in terms], style.RED),
    ]
    axes = {"xaxis": log_axis(sizes), "yaxis": {"rangemode": "tozero"}}
    figure = style.figure(traces, "Members", error_title(study), 460, hovermode="x unified", **axes)
    last = terms[-1]
    reading = (
        f"With {sizes[-1]:,} members of {method.label}, a member's bias + noise ({number(last.bias)}) plus its "
        f"variance ({number(last.variance)}), less what they gain by differing ({number(last.diversity)}), leaves "
        f"an error of {number(last.error)}; the first member alone has {number(terms[0].error)}. "
        + _trained_on(study, trials)
    )
    if study.task.classes:
        reading += f" {ON_CLASSES}"
    table = pd.DataFrame({"members": size} | asdict(t) | {"error": t.error} for size, t in found.items())
    return Chart("What do more members change?", reading, figure, table.rename(columns={"bias": "bias_and_noise"}))


def domingos_chart(study: Study, methods: Sequence[Method], trials: Trials) -> Chart | None:
    found = {method: domingos_terms(study, method, trials) for method in methods}
    if not found:
        return None
    order = sorted(found, key=lambda method: found[method].error)
    names, terms = [method.label for method in order], [found[method] for method in order]
    parts = [
        ("Usual answer is wrong (bias + noise)", [t.bias for t in terms], style.BLUE),
        ("Variance that hurts", [t.harmful for t in terms], style.ORANGE),
        ("Variance that helps", [-t.helpful for t in terms], style.GREEN),
    ]
    figure = ledger(names, parts, ("Error", [t.error for t in terms]), error_title(study))
    most = max(found, key=lambda method: found[method].harmful - found[method].helpful)
    reading = (
        "Variance hurts where a method's usual answer is right, and helps where a lucky sample corrects a wrong one. "
        f"On balance it is worst for {most.label}, where it adds {number(found[most].harmful)} to the error and takes "
        f"away {number(found[most].helpful)}. {_trained_on(study, trials)}"
    )
    table = pd.DataFrame(
        {"method": name, "training_rows": trials.rows, "error": t.error, "bias_and_noise": t.bias}
        | {"unbiased_variance": t.harmful, "biased_variance": t.helpful}
        for name, t in zip(names, terms, strict=True)
    )
    return Chart("When does variance hurt, and when does it help?", reading, figure, table)
