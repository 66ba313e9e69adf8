"""Auto-design: trying many networks on the examples outside the test part, and training the best.

`search.py` leads. `space.py` says what to try, `trial.py` tries it in one of the `workers.py` or on
a `dask_workers.py`, and `winner.py` makes a model of the best.
"""

from nnsim.project.search.candidate import Candidate
from nnsim.project.search.search import Search, Status
from nnsim.project.search.search_data import why_not
from nnsim.project.search.winner import Winner

__all__ = ["Candidate", "Search", "Status", "Winner", "why_not"]
