"""Early stopping: when a training that was given no number of epochs has gone on long enough."""

from math import ceil, isnan

from nnsim.engine.training_settings import EpochLoss

LEAST_STEPS, LEAST_EPOCHS = 1000, 4  # the patience: how long to wait for a gain
SHARE = 0.3  # of the run so far: a slow learner gets longer


class EarlyStopping:
    """Follows the validation loss, or the training loss where nothing is held out."""

    def __init__(self, start: EpochLoss, steps_per_epoch: int, baseline: float) -> None:
        self._validating = not isnan(start.validation)
        self._patience = max(LEAST_EPOCHS, ceil(LEAST_STEPS / steps_per_epoch))
        self._start = self._gained_at = start.epoch
        self._best = self._mark = self._loss(start)
        self._baseline = baseline

    def _loss(self, point: EpochLoss) -> float:
        return point.validation if self._validating else point.training

    def is_best(self, point: EpochLoss) -> bool:
        """Take note of an epoch, and say whether it is the best so far."""
        loss = self._loss(point)
        if improved := loss < self._best:
            self._best = loss
        return improved

    def exhausted(self, point: EpochLoss, aiming: bool) -> bool:
        """Whether the last real gain is too long ago.

        A loss can creep down for ever, so a gain has to be 0.2% of it. Unless the user is
        `aiming` at a target loss, it must also show beside the loss of guessing.
        """
        least = 0.002 * self._mark + (0 if aiming else 1e-4 * self._baseline)
        if self._best < self._mark - least:
            self._mark, self._gained_at = self._best, point.epoch
        wait = max(self._patience, SHARE * (self._gained_at - self._start))
        return point.epoch - self._gained_at >= wait
