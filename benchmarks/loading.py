"""How fast data loads, and one answer comes.

    python benchmarks/loading.py csv [--megabytes 100]   against pandas.read_csv
    python benchmarks/loading.py growth [--scale 1]      each kind at its usual size and ten times
    python benchmarks/loading.py answer                  one row, against a scikit-learn pipeline

Files are made up from a seed. Each load runs in a process of its own, with libraries already
imported. Memory is the process's peak (Linux).
"""

import argparse
import io
import json
import subprocess
import sys
import tempfile
import timeit
import zipfile
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

WORDS = np.array(
    ["".join(w) for w in np.random.default_rng(0).choice([*"aeiostnrldmk"], (30_000, 5))]
)


def sentences(rng: np.random.Generator, count: int, length: int) -> list[str]:
    words = WORDS.tolist()
    picks = (rng.zipf(1.3, length) % len(words) for _ in range(count))
    return [" ".join([words[i] for i in each.tolist()]) for each in picks]


def numbers(rng: np.random.Generator, rows: int) -> pd.DataFrame:
    return pd.DataFrame(rng.normal(size=(rows, 20)).round(6)).add_prefix("x")


def mixed(rng: np.random.Generator, rows: int) -> pd.DataFrame:
    seconds = rng.integers(0, 10**8, rows).astype("timedelta64[s]")
    return pd.DataFrame(
        {
            "id": np.arange(1, rows + 1),
            "when": np.datetime64("2020-01-01T00:00:00") + seconds,
            "city": rng.choice(["Köln", "Paris", "Oslo", "Washington, D.C."], rows),
            "product": rng.choice(WORDS[:200], rows),
            "note": rng.choice(sentences(rng, rows // 10, 3), rows),
            **numbers(rng, rows).iloc[:, :5].mask(rng.random((rows, 5)) < 0.02),
            "label": rng.choice(["yes", "no"], rows),
        }
    )


def write(kind: str, count: int, folder: Path) -> Path:
    rng, path = np.random.default_rng(1), folder / f"{kind}-{count}.csv"
    if kind in ("numbers", "mixed"):
        {"numbers": numbers, "mixed": mixed}[kind](rng, count).to_csv(path, index=False)
    elif kind == "workbook":
        mixed(rng, count).to_excel(path := path.with_suffix(".xlsx"), index=False)
    elif kind == "arff":
        head = "".join(f"@attribute x{i} numeric\n" for i in range(20))
        body = numbers(rng, count).to_csv(header=False, index=False)
        (path := path.with_suffix(".arff")).write_text(f"@relation r\n{head}@data\n{body}")
    elif kind == "series":
        times = pd.date_range("2000-01-01", periods=count, freq="h", name="time")
        pd.DataFrame({"load": rng.normal(size=count).cumsum().round(3)}, times).to_csv(path)
    elif kind == "text":
        texts = {"text": sentences(rng, count, 230), "label": rng.choice(["good", "bad"], count)}
        pd.DataFrame(texts).to_csv(path, index=False)
    elif kind == "letters":
        (path := path.with_suffix(".txt")).write_text(".\n".join(sentences(rng, count // 61, 10)))
    else:
        from PIL import Image

        with zipfile.ZipFile(path := path.with_suffix(".zip"), "w") as archive:
            for number in range(count):
                small = Image.fromarray(rng.integers(0, 256, (12, 16, 3), np.uint8))
                small.resize((320, 240)).save(file := io.BytesIO(), "JPEG")
                archive.writestr(f"class {number % 5}/{number}.jpg", file.getvalue())
    return path


def load(how: str, path: Path) -> dict:
    """`read` types every column; `ready` also guesses, splits and encodes, as Train needs."""
    import chardet  # noqa: F401

    from nnsim.project.create import Options, dataset_at, load_data

    marks = [perf_counter()]

    def on_progress(doing: str, fraction: float | None) -> None:
        marks.append(perf_counter())

    figures = {}
    if how == "pandas":
        pd.read_csv(path)
    else:
        dataset = dataset_at(path, None)
        raw = dataset.read(on_progress)
    figures["read"] = perf_counter() - marks[0]
    figures["silence"] = float(np.diff([*marks, perf_counter()]).max())
    if how == "ready":
        dataset, raw = load_data(dataset, Options(), on_progress, raw, guess_kind=True)
        dataset.prepare(raw, on_progress)
        figures["ready"] = perf_counter() - marks[0]
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    return figures | {"megabytes": int(peak) / 1024}


def measured(how: str, path: Path) -> dict:
    command = [sys.executable, __file__, "load", "--how", how, "--path", str(path)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def against_pandas(megabytes: float, folder: Path) -> None:
    print("| CSV | MB | pandas, s | nnsim, s | Ratio | Ready to train, s | Longest silence, s |")
    for kind in ("numbers", "mixed"):
        rows = int(megabytes * 1e6 / write(kind, 2000, folder).stat().st_size * 2000)
        path = write(kind, rows, folder)
        runs = [(measured("pandas", path), measured("ready", path)) for _ in range(3)]
        peer, own = (min(each, key=lambda run: run["read"]) for each in zip(*runs, strict=True))
        cells = peer["read"], own["read"], own["read"] / peer["read"], own["ready"], own["silence"]
        print(f"| {kind} | {path.stat().st_size / 1e6:.0f} |", *(f"{c:.2f} |" for c in cells))


USUAL = {
    "mixed": 100_000,
    "workbook": 10_000,
    "arff": 10_000,
    "series": 100_000,
    "text": 10_000,
    "letters": 1_000_000,
    "images": 1000,
}


def growth(scale: float, folder: Path) -> None:
    print("| Kind | Examples | Ready, s | Ten times | Growth | Peak, MB | Ten times | Growth |")
    for kind, usual in USUAL.items():
        count = int(usual * scale)
        small, large = (measured("ready", write(kind, n, folder)) for n in (count, 10 * count))
        cells = [
            f"{small[key]:.{places}f} | {large[key]:.{places}f} | {large[key] / small[key]:.1f} |"
            for key, places in (("ready", 2), ("megabytes", 0))
        ]
        print(f"| {kind} | {count:,} |", *cells, flush=True)


def one_answer() -> None:
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    import nnsim

    frame = mixed(np.random.default_rng(1), 1000).drop(columns=["id", "when", "note"])
    x, words = frame.drop(columns="label"), ["city", "product"]
    model = nnsim.train(frame, target="label", epochs=3)
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), words),
        (make_pipeline(SimpleImputer(), StandardScaler()), x.columns.drop(words)),
    )
    peer = make_pipeline(columns, MLPClassifier((64,), early_stopping=True)).fit(x, frame["label"])
    plain = x.drop(columns=words).fillna(0)
    lean = make_pipeline(StandardScaler(), MLPClassifier((64,), early_stopping=True))
    lean.fit(plain, frame["label"])
    on_numbers, few = nnsim.train(plain, frame["label"], epochs=3), plain.iloc[:1]
    one = x.iloc[:1]
    for title, own, other, row in (("mixed", model, peer, one), ("numbers", on_numbers, lean, few)):
        calls = {
            "scikit-learn, DataFrame": partial(other.predict, row),
            "nnsim, DataFrame": partial(own.predict, row),
            "nnsim, dict": partial(own.predict, row.iloc[0].to_dict()),
        }
        rounds = [[timeit.timeit(call, number=20) for call in calls.values()] for _ in range(15)]
        best = np.min(rounds, axis=0) / 20
        for name, seconds in zip(calls, best, strict=True):
            print(f"| {title} | {name} | {seconds * 1e3:.2f} ms | {seconds / best[0]:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("what", choices=["csv", "growth", "answer", "load"])
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--how", choices=["pandas", "read", "ready"], default="ready")
    parser.add_argument("--path", type=Path, help="for load: a file of your own")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if given.what == "csv":
            against_pandas(given.megabytes, Path(folder))
        elif given.what == "growth":
            growth(given.scale, Path(folder))
        elif given.what == "answer":
            one_answer()
        else:
            print(json.dumps(load(given.how, given.path)))


if __name__ == "__main__":
    main()
