"""`nnsim search`."""

from pathlib import Path
from typing import Any

from nnsim.cli.terminal import print_json, progress_bar, say
from nnsim.cli.training import facts, opened, print_run, say_ending
from nnsim.data.targets import plain_number
from nnsim.project.create import Options
from nnsim.project.interruption import interruption
from nnsim.project.search import Candidate, Search
from nnsim.project.search.search import check_budget
from nnsim.project.storage import backups

_MOST_LISTED = 5


def search(
    options: Options,
    source: Path,
    output: Path | None,
    as_json: bool,
    folds: int | None,
    **how: Any,
) -> None:
    """`how` goes to `Search.run`."""
    check_budget(how["seconds"], how["trials"])
    version = backups.FileVersion.of(source)
    project, prepared, raw = opened(source, output, options, folds)
    search = Search(project, prepared, raw, options, folds)
    with interruption(search.stop):
        with progress_bar() as on_progress:
            for status in search.run(**how):
                on_progress(status.doing, status.fraction)
        winner = search.winner
        assert winner is not None
        if output is not None:
            say(backups.save(winner.into(project), output, version, searched=True).remark)

    best = [each for each in search.ranked() if each.state == "done"][:_MOST_LISTED]
    if best:
        say(f"The best by {search.judged}. Having been chosen on, these figures flatter them.")
    for each in best:
        say(f"  {search.measure} {plain_number(each.error, 3)}: {each.layers}; {each.settings}")
    say(winner.sentence)
    say_ending(winner.evaluations[winner.prepared.parts.fairest[0]], output)
    if as_json:
        found = {
            "trials": winner.tried,
            "members": [each.number for each in winner.members],
            "judged_by": search.judged,
            "measure": search.measure,
            "best": list(map(_candidate_facts, best)),
            "importance": search.importance(),
        }
        print_json({**facts(winner.run, winner.prepared), "search": found})
    else:
        print_run(winner.run, winner.evaluations, winner.prepared)
    if winner.run.stop == "diverged":
        raise SystemExit(1)


def _candidate_facts(candidate: Candidate) -> dict[str, Any]:
    names = "number", "state", "layers", "settings", "weight_count"
    return {name: getattr(candidate, name) for name in names} | {"selection_error": candidate.error}
