"""Small tables from known generators."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from ensemble_core import compare

HOSTILE = ("![x](y)", "<script>alert(1)</script>", "$a$")


def customers(rows=600, seed=0):
    """Leaving grows likelier with the price and on the monthly plan, and less likely with tenure."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": [f"C-{seed}-{row:05}" for row in range(rows)],
            "tenure": rng.integers(0, 60, rows),
            "price": rng.normal(50, 10, rows).round(2),
            "plan": rng.choice(["monthly", "yearly", "free"], rows),
            "noise": rng.normal(size=rows).round(3),
        }
    )
    return frame.assign(left=np.where(rng.random(rows) < chance_of_leaving(frame), "yes", "no"))


def chance_of_leaving(frame):
    return expit(-0.07 * frame.tenure + 0.06 * (frame.price - 50) + 1.5 * (frame.plan == "monthly") + 0.3).to_numpy()


def hostile(rows=300, seed=0):
    frame = customers(rows, seed).rename(columns=dict(zip(("tenure", "price", "plan"), HOSTILE, strict=True)))
    frame["left"] = frame.left.map({"yes": "=1+1", "no": '<img src="y">'})
    return frame.rename(columns={"left": 'it\'s """ {left} </script>'})


def quick(frame, target, methods=("linear", "tree"), **more):
    return compare(frame, target, methods, **{"members": 5, "workers": 0, "scores_only": True} | more)


@cache
def churn():
    return quick(customers(), "left", ["linear", "tree", "bagging:tree", "voting"])


@cache
def plans():
    frame = customers()
    return quick(frame.assign(plan=np.where(frame.price > 52, "yearly", frame.plan.replace("yearly", "free"))), "plan")


@cache
def prices():
    frame = customers()
    return quick(frame.assign(price=frame.price - 2 * frame.tenure), "price")
