"""Round numbers along an axis, for the window's plots and the report's."""

import math


def linear_ticks(low: float, high: float, most: float) -> list[float]:
    least = (high - low) / most
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * digit for digit in (1, 2, 5, 10, 20) if power * digit >= least)
    return [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def log_ticks(low: float, high: float, most: float) -> list[float]:
    """The range and the ticks are in powers of ten."""
    low, high = max(low, -300), min(high, 300)  # within a float's
    if high - low < 1:
        return [math.log10(value) for value in linear_ticks(10**low, 10**high, most)]
    digits = (1, 2, 5) if 3 * (high - low) <= most * 1.5 else (1,)
    powers = range(math.floor(low), math.ceil(high) + 1, math.ceil((high - low) / most))
    ticks = (power + math.log10(digit) for power in powers for digit in digits)
    return [tick for tick in ticks if low <= tick <= high]


def tick_text(value: float) -> str:
    return f"{value:,.9g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
