"""One answer through the API, beside a scikit-learn pipeline with layers of the same sizes."""

import warnings
from collections.abc import Iterator
from statistics import median
from timeit import timeit

import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import nnsim
from waits.figures import Figure, Setup


def one_answer(setup: Setup) -> Iterator[Figure]:
    table = pd.read_csv(setup.table())
    model, inputs = nnsim.train(table, target="mpg"), table.drop(columns="mpg")
    hidden = [len(layer["bias"]) for layer in model.weights.values() if "bias" in layer][:-1]
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["origin"]),
        remainder=make_pipeline(SimpleImputer(), StandardScaler()),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        peer = make_pipeline(columns, MLPRegressor(hidden_layer_sizes=hidden, max_iter=20))
        peer.fit(inputs, table["mpg"])
    row, values = inputs[:1], inputs.iloc[0].to_dict()
    calls = {
        "peer": lambda: peer.predict(row),
        "DataFrame": lambda: model.predict(row),
        "dict": lambda: model.predict(values),
    }
    rounds = [[timeit(call, number=10) * 100 for call in calls.values()] for _ in range(21)]
    theirs, *ours = map(median, zip(*rounds, strict=True))
    for spec, ms in zip(list(calls)[1:], ours, strict=True):
        note = f"scikit-learn {theirs:.2f} ms, on the DataFrame"
        yield Figure(f"One answer through the API, from a {spec}", ms, "ms", theirs / 2, note=note)
