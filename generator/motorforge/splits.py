"""Which scans are for training, validation and testing."""

from typing import Self

from pydantic import model_validator

from motorforge.scans.scan import Split
from motorforge.scenes.own.tables import Share, Table

_TENTHS = (0, 4, 2, 8, 6, 9, 1, 5, 3, 7)
_GOLDEN = (5**0.5 - 1) / 2


class Splits(Table):
    """Shares of the scans. Training gets what is left; where only it is given, the other two share the rest."""

    train: Share | None = None
    validation: Share | None = None
    test: Share | None = None

    @model_validator(mode="after")
    def _whole(self) -> Self:
        shares = self.shares()
        if min(shares) < 0 or abs(sum(shares) - 1) > 1e-6:
            raise ValueError("train, validation and test must add up to 1.")
        return self

    def shares(self) -> tuple[float, float, float]:
        held_out = (self.validation, self.test)
        rest = 1 - sum(share or 0 for share in (self.train, *held_out))
        usual = 0.1 if self.train is None else rest / max(held_out.count(None), 1)
        validation, test = (usual if share is None else share for share in held_out)
        train = 1 - validation - test if self.train is None else self.train
        return round(train, 9), round(validation, 9), round(test, 9)

    def of(self, index: int) -> Split:
        """Spread evenly rather than drawn, so that even ten scans have every split."""
        run, place = divmod(index, len(_TENTHS))
        mark = (_TENTHS[place] + (0.5 + run * _GOLDEN) % 1) / len(_TENTHS)
        train, validation, _ = self.shares()
        return "train" if mark < train else "validation" if mark < train + validation else "test"
