"""What an index policy asks of the shortcut that its class names."""

from typing import TYPE_CHECKING

from ..core.types import Array, LaneMask

if TYPE_CHECKING:
    from ..IndexPolicy import IndexPolicy

MARGIN = 1e-9  # above the error of a solved index, so that a near tie is always judged by the formula


def only_formula(policy: "IndexPolicy") -> bool:
    """Whether the sums and the formula are all there is to its choices."""
    plain = policy._follows_formula and policy._inherits("choose", "on_play")
    return plain and policy._declared.arrays.keys() <= {"pulls", "rewards", "arm_sums"}


class Shortcut:
    """Reaches the choices of one particular formula in lanes, with less work.

    If it defines `learnt(policy, choice, reward)`, that is called after each update, which some lanes may have sat out.
    """

    formula_steps: int | None = None  # after so many steps it never calls the formula again

    def __init__(self, policy: "IndexPolicy") -> None:
        """The policy has started in lanes."""

    @staticmethod
    def suits(policy: "IndexPolicy") -> bool:
        """Whether it applies with these parameters."""
        return True

    def choose(self, policy: "IndexPolicy") -> Array | None:
        """Each lane's arm, or None to leave this step to the formula."""
        return None

    def restarted(self, lanes: LaneMask) -> None:
        """The policy has forgotten some or all arms in these lanes."""

    def agrees(self, policy: "IndexPolicy") -> bool:
        """Whether the policy's formula is the one that it stands for. It changes nothing."""
        return True
