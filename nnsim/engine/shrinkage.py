"""Linear regression for few examples of many inputs, most of which matter little or not at all."""

import numpy as np

from nnsim.tensors import Array

_PENALTIES = np.logspace(-6, 4, 31)  # tried, as multiples of the inputs' mean sum of squares
_MOST_SELECTED = 32


def ridge(squares: Array, products: Array, total: float, count: int) -> Array:
    """The weights for one output, from XᵀX, Xᵀy and yᵀy of `count` examples. The bias is last.

    Inputs with a clear effect, found by forward selection, are fitted by least squares. The others
    are shrunk towards zero, by the penalty under which the data is most likely.
    """
    size = len(products)
    if count < 1 or squares[-1, -1] <= 0:
        return np.zeros(size)
    # The sums of products of what the selected inputs leave unexplained. The target comes last.
    left = np.block([[squares, products[:, None]], [products, total]])
    rounding, selected = 1e-9 * left.diagonal() + 1e-30, [size - 1]
    while True:
        pivot = left[selected[-1]]
        left = left - np.outer(pivot, pivot / pivot[selected[-1]])
        free = np.flatnonzero((left.diagonal() > rounding)[:-1])
        spare, error = count - len(selected), max(left[-1, -1], rounding[-1])
        gains = left[free, -1] ** 2 / left.diagonal()[free]
        if not len(free) or len(selected) > min(_MOST_SELECTED, count // 3):
            break
        # Among n useless inputs, the best squared t statistic is about 2 log n.
        if gains.max() * (spare - 1) <= 2 * np.log(size) * max(error - gains.max(), rounding[-1]):
            break
        selected.append(int(free[gains.argmax()]))

    weights = np.zeros(size)
    if len(free) and spare > 2:
        values, vectors = np.linalg.eigh(left[np.ix_(free, free)])
        values, along = values.clip(0), vectors.T @ left[free, -1]
        penalties = _PENALTIES[:, None] * squares.diagonal()[free].mean()
        errors = (error - (along**2 / (values + penalties)).sum(axis=1)).clip(rounding[-1])
        # -2 log marginal likelihood
        scores = spare * np.log(errors) + np.log1p(values / penalties).sum(axis=1)
        weights[free] = vectors @ (along / (values + penalties[scores.argmin()]))
    rest = (products - squares @ weights)[selected]
    weights[selected] += np.linalg.solve(squares[np.ix_(selected, selected)], rest)
    return weights
