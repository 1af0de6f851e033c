"""Published error rates beside those of `ensemble_core.compare` with its default settings.

python -m benchmarks.published [FOLDER] [--tables NAME ...]

FOLDER holds the .rda files of R's mlbench package, by default where Debian's r-cran-mlbench puts them.
Tree and bagging: Breiman 1996, "Bagging predictors", table 2, whose trees are pruned by cross-validation.
Forest and AdaBoost: Breiman 2001, "Random forests", table 2, which also gives the "one tree" figure that
stands in where the first paper lacks the table. Nested spheres: Hastie, Tibshirani and Friedman, "The
Elements of Statistical Learning", figure 10.2. The figures were taken from transcriptions of those sources.
"""

import argparse
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdata
from sklearn.datasets import make_hastie_10_2
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import cross_val_score

import ensemble_core
from benchmarks.markdown import print_head, print_row
from benchmarks.tables import as_table

METHODS = ("tree", "bagging:tree", "random_forest", "adaboost:tree")


@dataclass(frozen=True)
class Paper:
    errors: tuple[float | None, ...]
    """Percentages, in the order of METHODS."""
    file: str = ""
    target: str = "Class"
    folds: int = 10
    """Chosen so that a fit learns from about as many rows as in the paper."""
    repeats: int = 5
    allowance: int = 3
    """How many points worse than the published figure still count as reproducing it."""


PAPERS = {
    "waveform": Paper((29.1, 19.3, 17.2, 17.8), target="target", folds=2, repeats=1),
    "glass": Paper((30.4, 23.6, 20.6, 22.0), "Glass", "Type", allowance=4),
    "ionosphere": Paper((11.2, 7.9, 7.1, 6.4), "Ionosphere"),
    "breast_cancer": Paper((5.9, 3.7, 2.9, 3.2), "BreastCancer"),
    "sonar": Paper((31.7, None, 15.9, 15.6), "Sonar", allowance=4),
    "diabetes": Paper((25.3, 23.9, 24.2, 26.6), "PimaIndiansDiabetes", "diabetes"),
    "soybean": Paper((8.6, 6.8, None, None), "Soybean", repeats=2),
    "vowel": Paper((30.4, None, 3.4, 4.1), "Vowel", repeats=2),
    "vehicle": Paper((33.1, None, 25.8, 23.2), "Vehicle", repeats=2),
    "votes": Paper((7.4, None, 4.1, 4.8), "HouseVotes84"),
    "satellite": Paper((17.2, None, 8.6, 8.8), "Satellite", "classes", folds=3, repeats=1),
    "letters": Paper((19.8, None, 3.5, 3.4), "LetterRecognition", "lettr", folds=4, repeats=1),
}


def waveform(rows: int, seed: int) -> pd.DataFrame:
    """Each class blends two of three triangular waves, plus noise (Breiman et al. 1984)."""
    rng = np.random.default_rng(seed)
    waves = np.maximum(6 - np.abs(np.arange(1, 22) - np.array([[7], [15], [11]])), 0)
    y, blend = rng.integers(3, size=rows), rng.random((rows, 1))
    x = blend * waves[y] + (1 - blend) * waves[(y + 1) % 3] + rng.normal(size=(rows, 21))
    return as_table(x, y)


def tables(paper: Paper, folder: Path) -> Iterator[pd.DataFrame]:
    if not paper.file:
        yield from (waveform(600, seed) for seed in range(15))
        return
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Unknown encoding")
        table = rdata.read_rda(folder / f"{paper.file}.rda")[paper.file]
    yield table.drop(columns="Id", errors="ignore")


def errors(samples: Iterable[pd.DataFrame], target: str, methods: Sequence[str], **options: Any) -> list[float]:
    """Each method's mean error, in percent. A table goes in as a CSV file would."""
    found = []
    for sample in samples:
        content = sample.to_csv(index=False).encode()
        results = ensemble_core.compare(
            content, target, methods, task="classification", scores_only=True, workers=0, **options
        )
        described = results.summary()["methods"]
        found.append([100 * (1 - described[method]["scores"]["accuracy"]["mean"]) for method in methods])
    return list(np.mean(found, axis=0))


def beside(ours: float, published: float | None, allowance: int) -> str:
    if published is None:
        return f"{ours:.1f} / -"
    return f"{ours:.1f} / {published:.1f}" + (" (missed)" if ours > published + allowance else "")


def _voting_stumps_error(samples: Iterable[pd.DataFrame]) -> float:
    booster = AdaBoostClassifier(n_estimators=400, random_state=0)
    scores = [cross_val_score(booster, sample.drop(columns="target"), sample["target"], cv=2) for sample in samples]
    return float(100 * (1 - np.mean(scores)))


def print_spheres() -> None:
    """The book's 5.8 needs stumps that answer with a real number, as those of gradient boosting do.

    AdaBoost's stumps vote, so its yardstick is scikit-learn's AdaBoost on the same tables.
    """
    samples = [as_table(*make_hastie_10_2(4_000, random_state=seed)) for seed in range(4)]
    published = {"stump": 45.8, "tree": 24.7, "gbdt": 5.8, "adaboost:stump": _voting_stumps_error(samples)}
    settings = {"tree": {"max_leaves": 244}, "gbdt": {"max_leaves": 2, "learning_rate": 1, "min_leaf": 1}}
    found = errors(samples, "target", list(published), folds=2, members=400, settings=settings)
    print_head(
        "",
        "stump",
        "tree of 244 leaves",
        "400 real-valued stumps (gbdt)",
        "400 voting stumps (AdaBoost) / scikit-learn",
    )
    print_row("nested spheres", *(beside(*pair, 3) for pair in zip(found, published.values(), strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("/usr/lib/R/site-library/mlbench/data"))
    parser.add_argument("--tables", nargs="*", choices=[*PAPERS, "spheres"], default=[*PAPERS, "spheres"])
    arguments = parser.parse_args()
    papers = {name: PAPERS[name] for name in arguments.tables if name in PAPERS}
    if any(paper.file for paper in papers.values()) and not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is missing. Install r-cran-mlbench, or name a folder of its .rda files.")
    print("Error in percent: Ensemble Lab / published.")
    print_head("table", *METHODS)
    for name, paper in papers.items():
        samples = tables(paper, arguments.folder)
        found = errors(samples, paper.target, METHODS, folds=paper.folds, repeats=paper.repeats)
        print_row(name, *(beside(*pair, paper.allowance) for pair in zip(found, paper.errors, strict=True)))
    if "spheres" in arguments.tables:
        print_spheres()


if __name__ == "__main__":
    main()
