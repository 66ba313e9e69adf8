"""What a run will need of memory, worked out from shapes before any of it is allocated."""

from contextlib import suppress
from math import prod
from pathlib import Path

from nnsim.data.dataset import Prepared
from nnsim.engine.resolved_graph import ResolvedGraph
from nnsim.engine.rule import GradientRule
from nnsim.engine.training_settings import Training
from nnsim.errors import NnsimError

_NUMBER = 4  # bytes
# The weights, a rule's two moments, their average, the initial, the best, and three on show.
_COPIES = 9
_ANSWERED = 8  # the fewest examples that are answered at once
_GROUP = Path("/sys/fs/cgroup")


def needs(resolved: ResolvedGraph, training: Training, prepared: Prepared) -> dict[str, int]:
    """Bytes at its peak, besides the data, each under the advice that would lower them."""
    tail, rule, parts = resolved.tail(), training.rule, prepared.parts
    batch = rule.batch(len(parts.training)) if isinstance(rule, GradientRule) else _ANSWERED
    # A refit holds a second trainer beside the first.
    refits = training.relearn and training.epochs is None and len(parts.validation)
    trainers = 1 + bool(refits or parts.refit)
    weights = resolved.weight_count() * (_COPIES + len(tail.shards(batch)))
    values = sum(prod(tail.specs[node.id].held) for node in tail.order)
    features = sum(resolved.specs[id].size for id in resolved.precomputed().values())
    outputs = resolved.specs[resolved.graph.output.id].size
    scored = len(parts.validation) + len(parts.test) + min(len(parts.training), 10_000)
    numbers = {
        "Use fewer or smaller layers.": trainers * (weights + 4 * values * _ANSWERED),
        # Each value has a sum beside it, and both have a gradient.
        "Use a smaller batch size.": trainers * 4 * values * batch,
        "Use fewer examples.": features * len(prepared.encoded.examples) + 4 * outputs * scored,
    }
    return {advice: _NUMBER * count for advice, count in numbers.items()}


def free_bytes() -> int:
    """What this process can still take, also under a container's or `ulimit`'s cap."""
    import psutil

    process = psutil.Process()
    used, rooms = process.memory_info(), [psutil.virtual_memory().available]
    if hasattr(psutil, "RLIMIT_AS") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        rooms.append(cap - used.vms)
    with suppress(OSError, ValueError):  # there is no such file, or it says "max"
        rooms.append(int((_GROUP / "memory.max").read_text()) - used.rss)
    return max(int(min(rooms)), 0)


def why_not(needed: dict[str, int]) -> str | None:
    """Why a run with these `needs` cannot fit, if it cannot."""
    if (total := sum(needed.values())) <= (free := free_bytes()):
        return None
    advice = max(needed, key=needed.__getitem__)
    return f"Training needs about {shortage(total, free)} {advice}"


def require_memory(resolved: ResolvedGraph, training: Training, prepared: Prepared) -> None:
    if reason := why_not(needs(resolved, training, prepared)):
        raise NnsimError(reason)


def shortage(needed: int, free: int) -> str:
    return f"{in_words(needed)} of memory, and {in_words(free)} is free."


def in_words(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"
