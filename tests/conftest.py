import gc
import os
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault(
    "OPENBLAS_NUM_THREADS", "1"
)  # its idle threads spin on the other tests' cores

# Set before anything is imported, and inherited by child processes. The cache folder stays the
# user's, so that kernels are compiled once and not for every test run.
_home = TemporaryDirectory(prefix="nnsim-tests-")
for _kind in ("CONFIG", "STATE", "DATA"):
    os.environ[f"XDG_{_kind}_HOME"] = f"{_home.name}/{_kind.lower()}"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk through all the tests and modules


def pytest_unconfigure():
    _home.cleanup()


@pytest.fixture
def shop_csv(tmp_path):
    """200 rows in which `price` follows from `size` and `colour`, and `grade` from `size`."""
    import numpy as np  # only once its BLAS has been told

    rng = np.random.default_rng(0)
    lines = ["size,colour,grade,price"]
    for size, colour in zip(rng.uniform(1, 9, 200), rng.choice(["red", "blue"], 200), strict=True):
        price = 10 * size + 30 * (colour == "red") + rng.normal()
        lines.append(f"{size:.3f},{colour},{'Large' if size > 5 else 'Small'},{price:.2f}")
    path = tmp_path / "shop.csv"
    path.write_text("\n".join(lines) + "\n")
    return path


@pytest.fixture(scope="session")
def same_weights():
    """Whether two sets of weights have the same layers, names and bits."""

    def bits(weights):
        return {id: {name: a.tobytes() for name, a in own.items()} for id, own in weights.items()}

    return lambda first, second: bits(first) == bits(second)
