"""When a training that was given no number of epochs has gone on long enough."""

from math import ceil, isnan

from nnsim.engine.training import EpochLoss

LEAST_STEPS, LEAST_EPOCHS = 1000, 4  # to wait for a gain
SHARE = 0.3  # of the run so far: a slow learner gets longer


class EarlyStopping:
    """Follows the validation error, or the training error where nothing is held out."""

    def __init__(self, start: EpochLoss, steps_per_epoch: int, baseline: float) -> None:
        self._validating = not isnan(start.validation)
        self._wait = max(LEAST_EPOCHS, ceil(LEAST_STEPS / steps_per_epoch))
        self._start = self._gained_at = start.epoch
        self._best = self._mark = self._error(start)
        self._baseline = baseline

    def _error(self, point: EpochLoss) -> float:
        return point.validation if self._validating else point.training

    def is_best(self, point: EpochLoss) -> bool:
        """Take note of an epoch, and say whether it is the best so far."""
        error = self._error(point)
        if error < self._best:
            self._best = error
            return True
        return False

    def exhausted(self, point: EpochLoss, aiming: bool) -> bool:
        """Whether the last real gain is too long ago.

        An error can creep down for ever, so a gain has to be 0.2% of it. Unless the user is
        `aiming` at a target error, it must also show beside the error of guessing.
        """
        least = 0.002 * self._mark + (0 if aiming else 1e-4 * self._baseline)
        if self._best < self._mark - least:
            self._mark, self._gained_at = self._best, point.epoch
        wait = max(self._wait, SHARE * (self._gained_at - self._start))
        return point.epoch - self._gained_at >= wait
