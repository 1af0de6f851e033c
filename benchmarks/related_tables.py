"""Generated tables whose rows are related in a known way, and tables that only look so.

Each generator draws its own size, columns, names, kind of target and row order. `signal` says whether the target also
depends on the columns. A frame's `case` column holds the truth, and is removed before the checks see it.
"""

import numpy as np
import pandas as pd


def _frame(x: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(x.round(5)).add_prefix("v")


def _target(rng: np.random.Generator, score: np.ndarray) -> np.ndarray:
    """The score as a number, or cut into two or three classes."""
    cuts = ([], [0.5], [0.75], [0.33, 0.67])[rng.integers(4)]
    return np.array(list("pqr"))[np.searchsorted(np.quantile(score, cuts), score)] if cuts else score.round(4)


def _cases(rng: np.random.Generator, signal: bool, count: int | None = None) -> pd.DataFrame:
    count = count or int(rng.choice([80, 150, 400, 1500]))
    x = rng.normal(size=(count, int(rng.choice([3, 5, 8, 15, 50]))))
    score = rng.normal(size=count) + (x[:, 0] + x[:, 1] if signal else 0)
    if rng.random() < 0.3:
        x[:, 1::2] = np.exp(x[:, 1::2])
    return _frame(x).assign(y=_target(rng, score), case=np.arange(count))


def _repeated(cases: pd.DataFrame, times: int | np.integer | np.ndarray) -> pd.DataFrame:
    return cases.loc[cases.index.repeat(times)].reset_index(drop=True)


def _perhaps_shuffled(rng: np.random.Generator, frame: pd.DataFrame) -> pd.DataFrame:
    return frame.sample(frac=1, random_state=rng) if rng.random() < 0.5 else frame


def _measurements(frame: pd.DataFrame) -> list[str]:
    return [name for name in frame if name.startswith("v")]


def _labels(rng: np.random.Generator, codes: np.ndarray) -> np.ndarray:
    """The codes as running numbers, scattered numbers or text."""
    scattered = rng.choice(20 * (codes.max() + 1), codes.max() + 1, replace=False)[codes] + 1000
    return np.asarray((codes + 1, scattered, np.char.add("K-", scattered.astype(str)))[rng.integers(3)])


def jittered(rng: np.random.Generator, signal: bool) -> pd.DataFrame:
    cases = _cases(rng, signal)
    frame = _repeated(cases, rng.integers(1, 6, len(cases)) if rng.random() < 0.5 else rng.integers(2, 6))
    names = _measurements(frame)
    jitter = rng.choice([0.001, 0.01, 0.03, 0.1] if len(names) > 5 else [0.001, 0.01])
    frame[names] += rng.normal(scale=jitter, size=frame[names].shape).round(5)
    return _perhaps_shuffled(rng, frame)


def rounded(rng: np.random.Generator, signal: bool) -> pd.DataFrame:
    cases = _cases(rng, signal)
    digits = rng.integers(1, 4) if len(_measurements(cases)) > 3 else 2
    return _perhaps_shuffled(rng, pd.concat([cases, cases.round(dict.fromkeys(_measurements(cases), digits))]))


def two_exports(rng: np.random.Generator, signal: bool) -> pd.DataFrame:
    cases = _cases(rng, signal)
    if rng.random() < 0.5:
        cases["farbe"] = rng.choice(["rot", "blau", "gelb"], len(cases))
    second = cases.sample(frac=rng.choice([0.4, 1]), random_state=rng)
    return _perhaps_shuffled(rng, pd.concat([cases.assign(quelle="A"), second.assign(quelle="B")]))


def snapshots(rng: np.random.Generator, signal: bool) -> pd.DataFrame:
    """Monthly rows, with or without an identifier and a date. Columns stay, creep or are new each time."""
    cases = _cases(rng, signal, int(rng.choice([60, 150, 400])))
    months = rng.choice([3, 6, 12, 24])
    frame = _repeated(cases, months)
    month = np.tile(np.arange(months), len(cases))
    frame["v0"] += rng.normal(scale=0.03, size=(len(cases), months)).cumsum(axis=1).ravel().round(4)
    frame["dauer"] = rng.integers(1, 100, len(cases))[frame["case"]] + month
    frame["umsatz"] = rng.gamma(2, 50, len(frame)).round(2)
    if frame["y"].dtype.kind == "f" and rng.random() < 0.5:
        frame["y"] += rng.normal(scale=0.3, size=len(frame)).round(4)
    if rng.random() < 0.5:
        frame["stichtag"] = pd.date_range("2021", periods=months, freq="MS")[month]
    if rng.random() < 0.5:
        frame["vertrag"] = _labels(rng, frame["case"].to_numpy())
    return _perhaps_shuffled(rng, frame.iloc[np.argsort(month, kind="stable")] if rng.random() < 0.5 else frame)


def mixed_snapshots(rng: np.random.Generator, signal: bool) -> pd.DataFrame:
    """Customers with no identifier, described mostly by categories."""
    count = rng.choice([100, 300, 800])
    age = rng.integers(18, 80, count)
    cases = pd.DataFrame({f"c{j}": rng.choice(list("abcde")[: 2 + j], count) for j in range(4)})
    cases = cases.assign(alter=age, lohn=rng.lognormal(10, 0.5, count).round(), case=np.arange(count))
    frame = _repeated(cases.assign(y=_target(rng, rng.normal(size=count) + signal * age / 15)), rng.integers(3, 9))
    frame = frame.assign(anrufe=rng.poisson(3, len(frame)), umsatz=rng.gamma(2, 50, len(frame)).round(2))
    return _perhaps_shuffled(rng, frame)


def customers(rng: np.random.Generator, signal: bool) -> pd.DataFrame:
    """An identifier under any name, sometimes beside an area's. The other columns may say little of whose row it is."""
    cases = _cases(rng, signal, int(rng.choice([60, 150, 600])))
    frame = _repeated(cases, rng.integers(2, 9, len(cases)))
    names = _measurements(frame)
    frame[names] += rng.normal(scale=rng.choice([0.01, 0.3, 2]), size=frame[names].shape).round(4)
    frame[rng.choice(["kunde", "klant", "顧客", "customer_id"])] = _labels(rng, frame["case"].to_numpy())
    if rng.random() < 0.5:
        frame["area_id"] = rng.integers(len(cases) // 4, size=len(frame))
    return _perhaps_shuffled(rng, frame)


def smote(rng: np.random.Generator, signal: bool) -> pd.DataFrame:
    """`case` is -1 for a made-up row."""
    common, columns = rng.choice([200, 500, 2000]), rng.choice([3, 5, 8, 20, 50])
    rare = rng.normal(size=(common // rng.choice([2, 5, 10]), columns)) + signal * 0.5
    nearest = np.argsort(((rare[:, None] - rare) ** 2).sum(axis=2), axis=1)[:, 1:6]
    parents = rng.integers(len(rare), size=common - len(rare))
    others = nearest[parents, rng.integers(5, size=len(parents))]
    made_up = rare[parents] + rng.random((len(parents), 1)) * (rare[others] - rare[parents])
    x = np.vstack([rng.normal(size=(common, columns)), rare, made_up]).round(rng.choice([2, 4]) if columns > 5 else 4)
    case = np.r_[np.arange(common + len(rare)), np.full(len(made_up), -1)]
    return _perhaps_shuffled(rng, _frame(x).assign(y=np.repeat(["no", "yes"], common), case=case))


def undated_drift(rng: np.random.Generator, signal: bool) -> pd.DataFrame:
    rows = int(rng.choice([150, 600, 3000]))
    walks = pd.DataFrame(rng.normal(size=(rows, 1 + rng.choice([2, 5, 12])))).ewm(alpha=rng.choice([0.001, 0.02]))
    walks = walks.sum().to_numpy() / np.sqrt(min(rows, 400))
    return _frame(walks[:, 1:]).assign(y=_target(rng, walks[:, 0] + signal * 0.5 * walks[:, 1]))


def dated_drift(rng: np.random.Generator, signal: bool) -> pd.DataFrame:
    frame = undated_drift(rng, signal)
    hours = np.arange(len(frame)) * 24 if rng.random() < 0.5 else np.sort(rng.integers(20_000, size=len(frame)))
    return _perhaps_shuffled(rng, frame.assign(tag=pd.Timestamp("2015") + pd.to_timedelta(hours, "h")))


def dated_panel(rng: np.random.Generator, signal: bool) -> pd.DataFrame:
    """Several shops, each with series of its own."""
    shops, days = rng.choice([3, 8, 25]), rng.choice([60, 200])
    walks = rng.normal(size=(shops, days, 5)).cumsum(axis=1).reshape(-1, 5)
    frame = _frame(walks[:, 1:]).assign(y=(walks[:, 0] + signal * walks[:, 1]).round(3))
    frame["laden"] = np.char.add("L", np.arange(shops).repeat(days).astype(str))
    return _perhaps_shuffled(rng, frame.assign(tag=np.tile(pd.date_range("2020", periods=days), shops)))


def uneven_coarse(rng: np.random.Generator, signal: bool) -> pd.DataFrame:
    x = rng.integers(2, size=(rng.choice([100, 200]), rng.choice([6, 7])))
    cases = _frame(x).assign(y=rng.normal(size=len(x)) + signal * x[:, 0] > signal / 2, case=np.arange(len(x)))
    return _perhaps_shuffled(rng, _repeated(cases, rng.integers(1, 9, len(x))))


def independent(rng: np.random.Generator, signal: bool) -> pd.DataFrame:
    frame = _cases(rng, signal)
    days = np.sort(rng.integers(900, size=len(frame)))
    frame["tag"] = pd.Timestamp("2020") + pd.to_timedelta(days, "D")
    return frame.assign(menge=rng.integers(300, size=len(frame)), ort=_labels(rng, rng.integers(40, size=len(frame))))


def sorted_by_target(rng: np.random.Generator, signal: bool) -> pd.DataFrame:
    return independent(rng, signal).sort_values("y", kind="stable").assign(nr=lambda frame: np.arange(len(frame)))


def sorted_by_column(rng: np.random.Generator, signal: bool) -> pd.DataFrame:
    frame = _cases(rng, signal)
    kinds = rng.integers(8, size=len(frame))
    score = rng.normal(size=8)[kinds] + np.sin(3 * frame["v0"].to_numpy()) + rng.normal(scale=0.2, size=len(frame))
    frame = frame.assign(art=np.array(list("abcdefgh"))[kinds], y=_target(rng, score))
    return frame.sort_values(rng.choice(["art", "v0"]))


def birthdays(rng: np.random.Generator, signal: bool) -> pd.DataFrame:
    frame = _cases(rng, signal)
    days = rng.integers(20_000, size=len(frame))
    score = days / 3000 + rng.normal(size=len(frame))
    return frame.assign(geboren=pd.Timestamp("1940") + pd.to_timedelta(days, "D"), y=_target(rng, score))


def product_types(rng: np.random.Generator, signal: bool) -> pd.DataFrame:
    """A strong ordinary category. A doubt is in order, since new rows might be of new types."""
    types = rng.choice([12, 40, 100])
    frame = _cases(rng, False, int(types * rng.choice([8, 15, 60])))
    kinds = rng.integers(types, size=len(frame))
    score = 3 * rng.normal(size=types)[kinds] + signal * frame["v0"].to_numpy() + rng.normal(size=len(frame))
    if rng.random() < 0.4 and len(frame) >= 15 * types:
        frame = frame.assign(
            hubraum=rng.normal(size=types).round(3)[kinds], gewicht=rng.normal(size=types).round(3)[kinds]
        )
    return frame.assign(typ=np.char.add("T", kinds.astype(str)), y=_target(rng, score))


def clusters(rng: np.random.Generator, signal: bool) -> pd.DataFrame:
    count, rows = rng.choice([3, 8, 16, 30]), rng.choice([300, 1000, 4000])
    kinds = rng.integers(count, size=rows)
    centres = rng.normal(size=(count, rng.choice([2, 5, 20])))
    x = centres[kinds] + rng.normal(scale=rng.choice([0.02, 0.1, 0.4]), size=(rows, centres.shape[1]))
    return _frame(x).assign(y=np.char.add("k", (kinds if signal else kinds % 2).astype(str)))


def smooth(rng: np.random.Generator, signal: bool) -> pd.DataFrame:
    """One to three dimensions, perhaps seen through more columns, and a target with little or no noise."""
    hidden = rng.random((rng.choice([100, 500, 3000]), rng.integers(1, 4)))
    x = hidden if rng.random() < 0.5 else np.tanh(hidden @ rng.normal(size=(hidden.shape[1], 6)))
    score = np.sin(9 * hidden).sum(axis=1) + (0 if signal else rng.normal(scale=0.2, size=len(x)))
    return _frame(x).round(rng.choice([2, 5])).assign(y=_target(rng, score))
