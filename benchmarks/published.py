"""Published error rates beside those of `ensemble_core.benchmark` with default settings, and its verdict.

python -m benchmarks.published [FOLDER] [--out FILE.zip]

FOLDER holds the .rda files of R's mlbench package, by default where Debian's r-cran-mlbench puts them.
Tree and bagging: Breiman 1996, "Bagging predictors", table 2, whose trees are pruned by cross-validation.
Forest and AdaBoost: Breiman 2001, "Random forests", table 2, which also gives the "one tree" figure that
stands in where the first paper lacks the table. Nested spheres: Hastie, Tibshirani and Friedman, "The
Elements of Statistical Learning", figure 10.2. The figures were taken from transcriptions of those sources.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import rdata
from sklearn.datasets import make_hastie_10_2

import ensemble_core
from benchmarks.markdown import print_head, print_row
from benchmarks.tables import as_table

METHODS = ("tree", "bagging:tree", "random_forest", "adaboost:tree")
ERRORS = {
    "Waveform": (29.1, 19.3, 17.2, 17.8),
    "Glass": (30.4, 23.6, 20.6, 22.0),
    "Ionosphere": (11.2, 7.9, 7.1, 6.4),
    "BreastCancer": (5.9, 3.7, 2.9, 3.2),
    "Sonar": (31.7, None, 15.9, 15.6),
    "PimaIndiansDiabetes": (25.3, 23.9, 24.2, 26.6),
    "Soybean": (8.6, 6.8, None, None),
    "Vowel": (30.4, None, 3.4, 4.1),
    "Vehicle": (33.1, None, 25.8, 23.2),
    "HouseVotes84": (7.4, None, 4.1, 4.8),
    "Satellite": (17.2, None, 8.6, 8.8),
    "LetterRecognition": (19.8, None, 3.5, 3.4),
}
"""Percentages, in the order of METHODS."""
ROWS = {"Waveform": 333, "Satellite": 4_928, "LetterRecognition": 16_667}
"""So that nine folds in ten hold as many rows as the papers learned from."""


def waveform(rows: int) -> pd.DataFrame:
    """Each class blends two of three triangular waves, plus noise (Breiman et al. 1984)."""
    rng = np.random.default_rng(0)
    waves = np.maximum(6 - np.abs(np.arange(1, 22) - np.array([[7], [15], [11]])), 0)
    y = rng.integers(3, size=rows)
    blend = rng.random((rows, 1))
    return as_table(blend * waves[y] + (1 - blend) * waves[(y + 1) % 3] + rng.normal(size=(rows, 21)), y)


def as_csv(name: str, folder: Path) -> bytes:
    with warnings.catch_warnings(action="ignore"):  # of the files' encoding
        table = waveform(ROWS[name]) if name == "Waveform" else rdata.read_rda(folder / f"{name}.rda")[name]
    if name in ROWS:
        table = table.sample(ROWS[name], random_state=0)
    return str(table.drop(columns="Id", errors="ignore").to_csv(index=False)).encode()


def beside(accuracy: pd.Series, published: float | None) -> str:
    """Bold where the published error is below all of our 95% interval."""
    both = f"{100 * (1 - accuracy['accuracy']):.1f} / {published or '-'}"
    return f"**{both}**" if published and published < 100 * (1 - accuracy["high"]) else both


def print_spheres() -> None:
    """The book's 5.8 needs stumps that answer with a real number, as those of gradient boosting do."""
    published = {"stump": 45.8, "tree": 24.7, "gbdt": 5.8, "adaboost:stump": None}
    settings = {"tree": {"max_leaves": 244}, "gbdt": {"max_leaves": 2, "learning_rate": 1, "min_leaf": 1}}
    tables = [as_table(*make_hastie_10_2(4_000, random_state=seed)) for seed in range(4)]
    found = ensemble_core.benchmark(
        tables, methods=list(published), members=400, settings=settings, folds=2, scores_only=True
    )
    errors = 100 * (1 - found.scores()[list(published)].mean())
    print_head("", *published)
    print_row("nested spheres", *(f"{errors[id]:.1f} / {error or '-'}" for id, error in published.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("/usr/lib/R/site-library/mlbench/data"))
    parser.add_argument("--out", help="save the comparison, to open on the Studies page")
    arguments = parser.parse_args()
    if not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is missing. Install r-cran-mlbench, or name a folder of its .rda files.")
    tables = {name: as_csv(name, arguments.folder) for name in ERRORS}
    found = ensemble_core.benchmark(tables, ["Class", "lettr"], METHODS, metric="accuracy", folds=10, scores_only=True)
    if arguments.out:
        found.save(arguments.out)
    print_head("error in percent: Ensemble Lab / published", *METHODS)
    for name, published in ERRORS.items():
        board = found[name].leaderboard()
        print_row(name, *(beside(board.loc[id], error) for id, error in zip(METHODS, published, strict=True)))
    print_row("mean rank", *(f"{found.ranks()[id]:.2f}" for id in METHODS))
    if verdict := found.verdict():
        print("", verdict.headline, *verdict.sentences, verdict.overall, sep="\n")
    print_spheres()


if __name__ == "__main__":
    main()
