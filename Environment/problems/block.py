"""A run of consecutive steps of a problem, drawn ahead for all lanes and all arms."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

TIE = 1e-12  # relative gap below which two means count as equal, as 0.1 + 0.2 and 0.3 should


@dataclass
class Block:
    """Arrays are (steps, lanes, arms). An axis along which nothing varies may have length 1.

    The rewards are `noise` itself, or `formula(noise, *parameters)`, which is applied to the pulled arm only.
    """

    start: int
    steps: int
    means: np.ndarray
    noise: np.ndarray
    formula: Callable[..., np.ndarray] | None = None
    parameters: tuple[np.ndarray, ...] = ()
    support: tuple[float, float] | None = None  # of the formula's rewards
    distribution: str = ""  # of the formula's noise, as a generator's method
    contexts: np.ndarray | None = None  # (steps, lanes, arms, features), or (steps, lanes, features) if shared
    target: np.ndarray | None = None  # what regret is measured against, if not the best mean
    theta: np.ndarray | None = None  # (steps, lanes, features), in a linear problem
    available: np.ndarray | None = None  # the arms that may be played, if not all
    logged: np.ndarray | None = None  # (steps, lanes): the only arm whose choice counts, or -1 for none

    def __post_init__(self) -> None:
        for shown in (self.contexts, self.available):
            if shown is not None:
                shown.flags.writeable = False  # other policies play the same block

    def head(self, steps: int) -> "Block":
        """At most that many of its first steps."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        values |= {name: array[:steps] for name, array in values.items() if isinstance(array, np.ndarray)}
        values |= {"steps": min(steps, self.steps), "parameters": tuple(each[:steps] for each in self.parameters)}
        return type(self)(**values)

    @property
    def is_steady(self) -> bool:
        """Whether it is nothing but one formula of one noise, with the same arms at all steps."""
        shown = self.contexts, self.target, self.available, self.logged
        return self.formula is not None and len(self.means) == 1 and all(each is None for each in shown)

    @cached_property
    def table(self) -> np.ndarray:
        """The reward of every arm."""
        rewards = self.noise if self.formula is None else self.formula(self.noise, *self.parameters)
        return np.broadcast_to(rewards, (self.steps, rewards.shape[1], self.means.shape[2]))

    @cached_property
    def extent(self) -> tuple[float, float]:
        """Bounds on the rewards."""
        return self.support or (float(self.noise.min()), float(self.noise.max()))

    @cached_property
    def offered_means(self) -> np.ndarray:
        """The means, with -inf for the arms that are not available."""
        return self.means if self.available is None else np.where(self.available, self.means, -np.inf)

    @cached_property
    def best_means(self) -> np.ndarray:
        """The highest mean among the available arms, as (steps or 1, lanes or 1)."""
        if self.available is None or len(self.means) > 1:
            return self.offered_means.max(axis=2)
        ranks = self.means.argsort(axis=2).argsort(axis=2).astype(np.min_scalar_type(self.means.shape[2]))
        return picked(np.sort(self.means, axis=2), (ranks * self.available).max(axis=2))  # bytes are much faster

    @cached_property
    def gaps(self) -> np.ndarray:
        """The regret of every arm."""
        return self.shortfall(self.best_means[..., None] if self.target is None else self.target, self.means)

    def regrets(self, arms: np.ndarray) -> np.ndarray:
        """The regret of each step's and lane's arm."""
        if self.means.shape[1] == 1 and self.available is None:
            return picked(self.gaps, arms)
        return self.shortfall(self.best_means if self.target is None else self.target[..., 0], picked(self.means, arms))

    @staticmethod
    def shortfall(target: np.ndarray, value: np.ndarray) -> np.ndarray:
        """target - value, with 0 where they differ only by rounding."""
        gaps = target - value
        gaps[np.abs(gaps) <= TIE * np.abs(target)] = 0.0
        return gaps

    def payer(self) -> Callable[[int, np.ndarray], np.ndarray]:
        """A function from a step of this block and each lane's arm to each lane's reward."""
        formula = self.formula
        if formula is None:
            return self._picker(self.noise)  # type: ignore[return-value]
        noise, pickers = self.noise[..., 0], [self._picker(parameter) for parameter in self.parameters]
        if [parameter.shape for parameter in self.parameters] == [(1, 1, self.means.shape[2])]:
            row = self.parameters[0].ravel()
            return lambda step, arms: formula(noise[step], row[arms])
        return lambda step, arms: formula(noise[step], *[pick(step, arms) for pick in pickers])

    def _picker(self, values: np.ndarray) -> Callable[[int, np.ndarray], np.ndarray | float]:
        if values.size == 1 and self.formula is not None:
            return lambda step, arms: values.item()
        rows = list(values.reshape(len(values), -1)) * (self.steps // len(values))
        if values.shape[1] == 1:
            return lambda step, arms: rows[step][arms]
        offsets = np.arange(values.shape[1]) * values.shape[2]
        return lambda step, arms: rows[step][arms + offsets]


def lengthened(blocks: Iterable[Block], longest: int) -> Iterator[Block]:
    """The same steps, with steady blocks joined up to this many. They grow with the run, as its leaps do."""
    held: list[Block] = []

    def joined() -> Block:
        noise = np.concatenate([block.noise for block in held])
        return replace(held[0], steps=len(noise), noise=noise)

    for block in blocks:
        most = min(longest, block.start // 4)
        if held and not (block.is_steady and block.means is held[0].means):
            yield joined()
            held = []
        if block.is_steady and (held or 4 * block.steps <= most):
            held.append(block)
            if (len(held) + 1) * block.steps > min(most, 8192):
                yield joined()
                held = []
        else:
            yield block
    if held:
        yield joined()


def picked(values: np.ndarray, arms: np.ndarray) -> np.ndarray:
    """values[step, lane, arms[step, lane]], for values whose first two axes may have length 1."""
    steps, lanes, width = values.shape
    if steps * lanes == 1:
        return values.ravel()[arms]
    if (by_arm := values.swapaxes(1, 2)).flags.c_contiguous and lanes > 1:  # as a policy's state lies
        return by_arm.ravel()[arms * lanes + np.arange(lanes) + np.arange(0, values.size, lanes * width)[:, None]]
    return values.ravel()[arms + np.arange(0, values.size, width).reshape(steps, lanes)]
