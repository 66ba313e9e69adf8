"""How much terms say about the target, judged on training rows alone."""

from typing import TYPE_CHECKING

import numpy as np

from nnsim.data.text.vocabulary import Vocabulary
from nnsim.data.text.words import TokenizedTexts
from nnsim.progress import OnProgress
from nnsim.tensors import Array, Rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_ROWS = 20_000  # that the selection looks at
_MOST_COLUMNS, _MOST_OUTPUTS = 300, 8  # likewise
_SMOOTHING = 2  # imagined texts of no special class that hold each term
_FALSE_DISCOVERIES = 0.1  # the share of selected terms that may be so by luck
_FLIPS = 40
_CLEAR = 2.5  # standard deviations above what luck gives
_FEW_ROWS = 200  # too few to show that a text says nothing


def relevances(
    vocabulary: Vocabulary,
    words: TokenizedTexts,
    rows: Rows,
    classes: Array,
    on_progress: OnProgress,
) -> tuple[float, ...]:
    """For each term: 0.5 + √KL / (mean of √KL), and half of that for a pair.

    KL is the divergence of the classes among the texts that hold the term from those among all
    texts. This is the naive Bayes scaling of Wang and Manning (2012), for any number of classes.
    """
    from scipy.sparse import coo_array, csr_array

    one_hot = csr_array((np.ones(len(rows)), (np.arange(len(rows)), classes)))
    counts, done = csr_array((len(vocabulary), one_hot.shape[1])), 0
    for block in words.blocks(rows):
        on_progress("Weighing the words", done / len(rows))
        counts += vocabulary.bags(block, "presence").T @ one_hot[done : (done := done + len(block))]
    cells = coo_array(counts)  # (terms, classes)
    totals = np.bincount(cells.row, cells.data, len(vocabulary)) + _SMOOTHING
    prior = (np.bincount(classes) / len(rows))[cells.col]
    shares, unseen = (cells.data + _SMOOTHING * prior) / totals[cells.row], _SMOOTHING / totals
    # A class that never has the term has the share unseen × prior. Those are summed at once.
    seen_part = shares * np.log(shares / prior) - prior * (unseen * np.log(unseen))[cells.row]
    divergence = np.bincount(cells.row, seen_part, len(vocabulary)) + unseen * np.log(unseen)
    root = np.sqrt(divergence.clip(1e-12))
    halves = np.array([0.5 if " " in term else 1 for term in vocabulary.terms])
    return tuple(((0.5 + root / root.mean()) * halves).round(3).tolist())


def selected_terms(bags: "csr_array", columns: "csr_array", targets: Array) -> Rows | None:
    """The terms that say what the other columns do not, or None if all should be kept.

    Thousands of terms let a network learn each row's error by heart before it has learnt the
    columns. That price is worth paying only where many terms each say a little, and the
    columns leave much to be said.
    """
    variances = targets.var(axis=0)
    targets = targets[:, np.argsort(-variances, kind="stable")[:_MOST_OUTPUTS]].astype(np.float64)
    residuals = _residuals(columns, targets)
    explained = 1 - residuals.var(axis=0).sum() / (targets.var(axis=0).sum() or 1)
    if explained < 0.25 and len(targets) < _FEW_ROWS:
        return None
    found = _discoveries(presence := bags.sign(), residuals)
    if explained > 0.9:
        return found
    if len(found) > _MOST_COLUMNS:
        return None
    unexplained = _residuals(presence[:, found], residuals) if len(found) else residuals
    return None if _joint_evidence(bags, unexplained) > _CLEAR else found


def _residuals(columns: "csr_array", targets: Array) -> Array:
    """The leave-one-out residuals of a ridge regression on the columns."""
    fullest = np.argsort(-abs(columns).sign().sum(axis=0), kind="stable")[:_MOST_COLUMNS]
    x, y = columns[:, fullest].toarray().astype(np.float64), targets - targets.mean(axis=0)
    x -= x.mean(axis=0)
    x /= x.std(axis=0).clip(1)  # for columns that are left unscaled
    solved = x @ np.linalg.inv(x.T @ x + np.eye(x.shape[1]))  # (rows, inputs)
    leverage = (solved * x).sum(axis=1, keepdims=True)
    residuals: Array = (y - solved @ (x.T @ y)) / (1 - leverage)
    residuals -= residuals.mean(axis=0)
    return residuals


def _joint_evidence(bags: "csr_array", residuals: Array) -> float:
    """Whether similar texts have similar residuals, as a z-score against random signs."""

    def agreement(signs: Array) -> float:
        signed = residuals * signs
        return float(((bags.T @ (signed - signed.mean(axis=0))) ** 2).sum())

    flips = np.random.default_rng(0).choice([-1.0, 1.0], (_FLIPS, len(residuals), 1))
    luck = np.array([agreement(signs) for signs in flips])
    return float((agreement(np.ones(1)) - luck.mean()) / (luck.std() or 1))


def _discoveries(presence: "csr_array", residuals: Array) -> Rows:
    """The terms whose rows have a mean residual other than 0, by Benjamini and Hochberg's rule."""
    from scipy.special import ndtr

    counts = presence.sum(axis=0)[:, None]
    # The larger of two variances, so that neither an outlier nor a rare class fakes a finding.
    variances = np.maximum(presence.T @ residuals**2, counts * residuals.var(axis=0))
    variances *= (1 - counts / len(residuals)).clip(0.01)
    z = np.abs(presence.T @ residuals) / np.sqrt(variances + 1e-12)
    p = 2 * ndtr(-z.max(axis=1)) * residuals.shape[1]
    order = np.argsort(p, kind="stable")
    passed = np.flatnonzero(p[order] <= _FALSE_DISCOVERIES * np.arange(1, len(p) + 1) / len(p))
    return order[: passed.max(initial=-1) + 1]
