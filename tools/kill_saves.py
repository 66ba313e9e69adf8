"""Kill a process at random moments of saving, and check that the old or the new file opens.

python tools/kill_saves.py [--kills 200] [--folder FOLDER]
python tools/kill_saves.py --full FOLDER     fills the folder's disk, so give it a small one
"""

import argparse
import os
import random
import signal
import time
from collections import Counter
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from nnsim.data.blob import Blob
from nnsim.data.images.dataset import ImageDataset
from nnsim.errors import NnsimError
from nnsim.project.create import new_project
from nnsim.project.project import Project
from nnsim.project.storage import project_file


def recorded(name: str, pictures: int) -> Project:
    rng = random.Random(name)
    blobs = [Blob(rng.randbytes(20_000)) for _ in range(pictures)]
    dataset = ImageDataset(name=name, added=("a",)).with_pictures("a", blobs)
    return new_project(dataset, None)


def outcome(path: Path, *projects: Project) -> str:
    try:
        dataset = project_file.load(path).dataset
    except NnsimError:
        return "lost"
    return dataset.name if dataset and dataset in [p.dataset for p in projects] else "lost"


def kill_saves(folder: Path, kills: int) -> Counter[str]:
    old, new, path = recorded("old", 100), recorded("new", 150), folder / "work.nnsim"
    rng, counts = random.Random(0), Counter[str]()
    for _ in range(kills):
        began = time.perf_counter()
        project_file.save(old, path)
        seconds = time.perf_counter() - began
        if not (child := os.fork()):
            try:
                for project in cycle([new, old]):  # so that it is always in the middle of a save
                    project_file.save(project, path)
            finally:
                os._exit(1)
        time.sleep(rng.uniform(0, 6 * seconds))
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        counts[outcome(path, old, new)] += 1
        for litter in set(folder.iterdir()) - {path}:
            counts["whole drafts" if outcome(litter, old, new) != "lost" else "part drafts"] += 1
            litter.unlink()
    return counts


def fill_disk(folder: Path, tries: int) -> Counter[str]:
    """Save with a different amount of room each time, from none to enough."""
    old, new, path = recorded("old", 100), recorded("new", 150), folder / "work.nnsim"
    filler, counts = folder / "filler", Counter[str]()
    for attempt in range(tries):
        filler.unlink(missing_ok=True)
        project_file.save(old, path)
        with filler.open("wb", buffering=0) as file:
            with suppress(OSError):
                while file.write(bytes(65536)):
                    pass
            file.truncate(max(file.tell() - attempt * 3_600_000 // tries, 0))
        said = "saved"
        try:
            project_file.save(new, path)
        except NnsimError:
            said = "refused"
        counts[f"{said}, {outcome(path, old, new)}"] += 1
        counts["part drafts"] += len(set(folder.iterdir()) - {path, filler})
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--full", type=Path)
    given = parser.parse_args()
    with TemporaryDirectory(dir=given.full or given.folder) as name:
        found = fill_disk(Path(name), 50) if given.full else kill_saves(Path(name), given.kills)
    print(dict(found))
    raise SystemExit(any("lost" in key for key in found))
