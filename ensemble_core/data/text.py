"""Free text as a few numbers: what its words say of the target, its main topics, and its length.

Counting words learns nothing, so a process does it once for all the fits. The rest is learned in each fit.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any
from unicodedata import normalize

import numpy as np

from ensemble_core.arrays import Array

_TOPICS = 4

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean, in which spaces do not mark off the words."""
_VOWEL_SIGNS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
"""Marks within words, as in Hindi, which a regular expression does not count as letters."""
_TOKEN = re.compile(rf"(?:[^\W{_UNSPACED}]|[{_VOWEL_SIGNS}])+|\S")
"""A word, or else any one character: a Chinese one, a currency sign, an emoji."""

_HASHES = 2**20
_MOST_TERMS = 50_000
_TOKENS_IN_ALL = 8_000_000
_FEWEST_TOKENS = 50
_MOST_TOKENS = 2_000
"""Of each text. Between these, all the texts of a column share `_TOKENS_IN_ALL`, which bounds time and memory."""
_USUAL_TOKEN = 5
_LONGEST_TOKEN = 20
"""In characters."""
_MOST_PRODUCTS = 10_000_000
"""Stored terms times outputs, in one ridge regression. Beyond it, the rows are sampled."""
_RIDGE = {"alpha": 0.5, "solver": "sparse_cg", "tol": 0.01, "max_iter": 20}
"""A rough solution will do, since the method that follows learns what to make of the score."""
_TOPIC_ROWS = 2_000
_CHARACTERS_PER_TERM = 3
_FIXED_SECONDS = 0.02
_SECONDS_PER_PRODUCT = 3e-7


def tokens_read(texts: int) -> int:
    """How many of each text's first words are read, in a column of this many different texts."""
    return int(np.clip(_TOKENS_IN_ALL // max(texts, 1), _FEWEST_TOKENS, _MOST_TOKENS))


def text_width(outputs: int) -> int:
    """How many columns a text becomes: a score for each output, the topics and the length."""
    return outputs + _TOPICS + 1


def _tokens(most: int, text: str) -> list[str]:
    return _TOKEN.findall(normalize("NFKC", text[: most * _LONGEST_TOKEN]).casefold())[:most]


@dataclass(frozen=True, eq=False)
class Texts:
    """The different texts of one column, in the order of their codes."""

    strings: Sequence[str]
    _counts: dict[int, Any] = field(default_factory=dict, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """The counts do not travel: they are larger than the texts."""
        return Texts, (self.strings,)

    @cached_property
    def characters(self) -> int:
        """About how many are read, over all the texts."""
        most = tokens_read(len(self.strings)) * _USUAL_TOKEN
        return sum(min(len(text), most) for text in self.strings)

    def counts(self, most_tokens: int) -> Any:
        """Sparse [text, hash]: how often each token, and each pair of neighbours, occurs."""
        from sklearn.feature_extraction.text import HashingVectorizer

        if most_tokens not in self._counts:
            vectoriser = HashingVectorizer(
                tokenizer=partial(_tokens, most_tokens),
                token_pattern=None,
                lowercase=False,
                ngram_range=(1, 2),
                n_features=_HASHES,
                alternate_sign=False,
                norm=None,
                dtype=np.float32,
            )
            self._counts[most_tokens] = vectoriser.transform(self.strings)
        return self._counts[most_tokens]


def forecast_text(texts: Texts, share: float, outputs: int) -> float:
    """Rough seconds to learn an encoder from this share of the texts."""
    products = share * texts.characters / _CHARACTERS_PER_TERM * outputs
    return _FIXED_SECONDS + _SECONDS_PER_PRODUCT * min(products, _MOST_PRODUCTS)


@dataclass(frozen=True, eq=False)
class TextEncoder:
    """It holds hashes and weights, and none of the texts."""

    most_tokens: int
    terms: Array
    """The hashes that are in use."""
    tfidf: Any
    weights: Array
    """[term, column]: a score for each output, then the topics."""

    def encode(self, texts: Texts, codes: Array) -> Array:
        """[row, column]: scores, topics and length. A blank gets zeros, which is what a text of no words gets."""
        block = np.zeros((len(codes), self.weights.shape[1] + 1))
        written = ~np.isnan(codes)
        if written.any():
            distinct, places = np.unique(codes[written].astype(np.intp), return_inverse=True)
            counts = texts.counts(self.most_tokens)[distinct]
            described = self.tfidf.transform(counts[:, self.terms]) @ self.weights
            block[written] = np.column_stack([described, _log_lengths(counts)])[places]
        return block


def learn_text(texts: Texts, codes: Array, targets: Array, folds: Array) -> tuple[TextEncoder, Array]:
    """The encoder, and the training rows' own columns. A row's scores come from the other `folds`."""
    from sklearn.feature_extraction.text import TfidfTransformer

    most_tokens = tokens_read(len(texts.strings))
    outputs = targets.shape[1]
    written = np.flatnonzero(~np.isnan(codes))
    counts = texts.counts(most_tokens)[codes[written].astype(np.intp)]
    terms = _commonest_terms(counts)
    tfidf = TfidfTransformer(sublinear_tf=True)
    block = np.zeros((len(codes), text_width(outputs)))
    weights = np.zeros((len(terms), outputs + _TOPICS), np.float32)
    if not len(written):
        return TextEncoder(most_tokens, terms, tfidf.fit(np.ones((1, len(terms)))), weights), block
    matrix = tfidf.fit_transform(counts[:, terms])
    block[written, :outputs], weights[:, :outputs] = _cross_fitted_scores(matrix, targets[written], folds[written])
    weights[:, outputs:] = _topics(matrix)
    block[written, outputs:-1] = matrix @ weights[:, outputs:]
    block[written, -1] = _log_lengths(counts)
    return TextEncoder(most_tokens, terms, tfidf, weights), block


def _commonest_terms(counts: Any) -> Array:
    """The hashes that two or more texts share. There is always one, since scikit-learn refuses an empty matrix."""
    texts = np.bincount(counts.indices)
    shared = np.flatnonzero(texts > 1)
    if not len(shared):
        return np.zeros(1, np.intp)
    return np.sort(shared[np.argsort(-texts[shared], kind="stable")[:_MOST_TERMS]])


def _cross_fitted_scores(matrix: Any, targets: Array, folds: Array) -> tuple[Array, Array]:
    """Each row's out-of-fold ridge scores, and the mean of the folds' weights, for rows yet to come."""
    from sklearn.linear_model import ridge_regression

    outputs = targets.shape[1]
    names = np.unique(folds)
    scores = np.zeros(targets.shape)
    weights = np.zeros((matrix.shape[1], outputs))
    if len(names) < 2:
        return scores, weights
    unit = targets.std() or 1.0
    shuffled = np.random.default_rng(0).permutation(len(folds))
    sample = np.sort(shuffled[: len(folds) * _MOST_PRODUCTS // max(matrix.nnz * outputs, 1) + len(names)])
    for fold in names:
        train = sample[folds[sample] != fold]
        held = folds == fold
        centred = (targets[train] - targets[train].mean(axis=0)) / unit
        found = ridge_regression(matrix[train], centred, **_RIDGE)
        found = found.reshape(outputs, -1).T
        scores[held] = matrix[held] @ found
        weights += found / len(names)
    return scores, weights


def _topics(matrix: Any) -> Array:
    """[term, topic]: the leading singular vectors, as in latent semantic analysis; zeros where they run out."""
    from sklearn.utils.extmath import randomized_svd

    sample = matrix[:: 1 + matrix.shape[0] // _TOPIC_ROWS]
    *_, found = randomized_svd(sample, _TOPICS, n_oversamples=_TOPICS, n_iter=2, random_state=0)
    return np.pad(found.T, ((0, 0), (0, _TOPICS - len(found))))


def _log_lengths(counts: Any) -> Array:
    return np.asarray(np.log1p(counts.sum(axis=1))).ravel()
