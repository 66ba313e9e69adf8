"""Lines up a word's letters with its phonemes, so that each letter gets none, one or two.

The chance of each sound for each letter is estimated from the whole dictionary, by expectation
maximisation over all the ways in which each word could be aligned.
"""

from collections import defaultdict

FIRST_GUESS = (0.3, 1.0, 0.02)  # for no phoneme, one, and two
PAIR_COST = 0.05  # else one letter would take on the sound of its neighbour too


def _moves(word, phonemes, probs):
    """Every (letter's place, phonemes before, phonemes after, its sound, that sound's chance)."""
    for i, letter in enumerate(word):
        for j in range(max(0, len(phonemes) - 2 * (len(word) - i)), min(2 * i, len(phonemes)) + 1):
            for k in range(j, min(j + 2, len(phonemes)) + 1):
                sound = phonemes[j:k]
                chance = probs.get((letter, sound), 0) if probs else FIRST_GUESS[k - j]
                yield i, j, k, sound, chance * (PAIR_COST if k - j == 2 else 1)


def fit(entries, rounds=6):
    """`entries` are (word, tuple of phonemes). Returns the chance of each (letter, sound)."""
    probs = {}
    for _ in range(rounds):
        counts, totals = defaultdict(float), defaultdict(float)
        for word, phonemes in entries:
            moves, end = list(_moves(word, phonemes, probs)), (len(word), len(phonemes))
            before, after = defaultdict(float, {(0, 0): 1}), defaultdict(float, {end: 1})
            for i, j, k, _, chance in moves:
                before[i + 1, k] += before[i, j] * chance
            for i, j, k, sound, chance in reversed(moves) if before[end] else ():
                after[i, j] += chance * after[i + 1, k]
                share = before[i, j] * chance * after[i + 1, k] / before[end]
                counts[word[i], sound] += share
                totals[word[i]] += share
        probs = {key: count / totals[key[0]] for key, count in counts.items() if count}
    return probs


def align(word, phonemes, probs, least=1e-3):
    """The likeliest sound of each letter, or None if it takes one that is rarer than `least`."""
    best = {(0, 0): (1.0, ())}
    for i, j, k, sound, chance in _moves(word, phonemes, probs):
        if (i, j) in best and probs.get((word[i], sound), 0) >= least:
            # In a tie, as for a doubled letter, the first of the two gets the sound.
            total = best[i, j][0] * chance * (1 + 1e-6 * i * (not sound))
            if total > best.get((i + 1, k), (0,))[0]:
                best[i + 1, k] = total, (*best[i, j][1], sound)
    return best.get((len(word), len(phonemes)), (0, None))[1]
