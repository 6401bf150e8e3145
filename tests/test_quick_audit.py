"""The quick audit clears policies whose lanes keep apart, and leaves all others to the full audit."""

import numpy as np
import pytest

import Policies as P
from Arms import Bernoulli
from Environment import LinearMAB, PolicyError, SleepingMAB
from Environment.simulation import quick_audit, task

from .helpers import assert_same_results, entry, run

ARMS = [Bernoulli(p) for p in (0.2, 0.9, 0.5)]
THETA = [0.6, -0.3, 0.2]
SWITCH = {"arm_type": Bernoulli, "params": {"listOfMeans": [[0.9, 0.1], [0.1, 0.9]], "changePoints": [333]}}


def mine(base, **members):
    return type("Mine", (base,), {"vectorized": True, **members})


def repeating(base):
    """A user's class with the same code as ours."""
    names = ("formula", "shortcut", "reweigh", "trusts", "detect")
    return mine(base, **{name: getattr(base, name) for name in names if hasattr(base, name)})


@pytest.fixture
def full_audits(monkeypatch):
    calls, audit = [], task._audit
    monkeypatch.setattr(task, "_audit", lambda *arguments: calls.append(1) or audit(*arguments))
    return calls


@pytest.mark.parametrize(
    ("base", "params", "problem", "horizon"),
    [
        (P.Exp3S, {}, SWITCH, 900),
        (P.Exp3IX, {}, ARMS, 100),
        (P.UCB, {"lower": -1, "amplitude": 3}, ARMS, 5000),
        (P.klUCB, {}, SWITCH, 3000),
        (P.Thompson, {}, ARMS, 600),
        (P.DiscountedThompson, {}, SWITCH, 600),
        (P.SWUCB, {"tau": 1100}, SWITCH, 1500),
        (P.CUSUM_IndexPolicy, {}, SWITCH, 700),
        (P.UCB, {}, SleepingMAB(ARMS, 0.7), 600),
        (P.LinTS, {}, LinearMAB(4, 3, THETA), 500),
        (P.LinUCB, {"disjoint": True}, LinearMAB(4, 3, THETA), 500),
    ],
)
def test_it_clears_the_code_that_we_ship_and_changes_no_result(base, params, problem, horizon, full_audits):
    ours, users = (run([entry(cls, **params)], problem, horizon, 5) for cls in (base, repeating(base)))
    assert not full_audits
    assert_same_results(ours, users)


def test_it_clears_a_sweep_over_several_environments(full_audits):
    swept = {"archtype": repeating(P.Exp3), "sweep": {"gamma": [0.1, 0.3]}}
    run([swept], [ARMS, ARMS[::-1]], 400, 3)
    assert not full_audits


def means(policy):
    return policy.rewards / np.maximum(policy.pulls, 1)


def at_steps(first, last, slip):
    """Greedy with a bonus, whose scores pass through `slip` at these steps alone."""

    def preferences(self):
        scores = means(self) + 1 / np.sqrt(1 + self.pulls)
        return np.where((first <= self.t) & (self.t <= last), slip(scores), scores)

    return mine(P.BasePolicy, preferences=preferences)


def pooled(scores):
    return np.broadcast_to(scores.mean(axis=0), scores.shape) if scores.ndim > 1 else scores


def notes_all_lanes(self, arm, reward):
    self.noted[...] = np.where(P.uncolumn(self.t) == 700, self.rewards.sum(), self.noted)


def by_noted(self):
    return means(self) + np.sqrt(P.column(self.noted) / (1 + self.pulls))


SLIPS = {
    "a vote at one step": at_steps(700, 700, pooled),
    "a vote at the last step": at_steps(999, 999, pooled),
    "a vote in the first block": at_steps(100, 101, pooled),
    "the first lane's scores": at_steps(
        600, 999, lambda scores: np.broadcast_to(np.atleast_2d(scores)[0], scores.shape)
    ),
    "the last lane's scores": at_steps(
        600, 999, lambda scores: np.broadcast_to(np.atleast_2d(scores)[-1], scores.shape)
    ),
    "a sum kept at one step": mine(P.BasePolicy, noted=P.PerLane(1), learn=notes_all_lanes, preferences=by_noted),
    "NumPy's own generator": at_steps(900, 999, lambda scores: np.random.random(scores.shape)),
}


@pytest.mark.parametrize("slip", SLIPS)
@pytest.mark.parametrize("stretches", [2, 256])
def test_it_never_clears_lanes_that_affect_each_other(slip, stretches, full_audits, monkeypatch):
    monkeypatch.setattr(quick_audit, "MOST_FLOATS", 300 * stretches)
    with pytest.raises(PolicyError, match="lanes affect each other"):
        run([SLIPS[slip]], ARMS, 1000, 6)
    assert full_audits


def test_it_sees_a_model_that_pools_the_lanes():
    def formula(self, contexts):
        theta = np.where(self.t > 300, pooled(self.theta), self.theta)
        return self.model.predict(contexts, theta)

    with pytest.raises(PolicyError, match="lanes affect each other"):
        run([mine(P.LinearPolicy, formula=formula)], LinearMAB(4, 3, THETA, noise=1.0), 500, 6)


def test_a_policy_that_needs_one_time_for_all_lanes_passes_the_full_audit(full_audits):
    branching = mine(P.UCB, formula=lambda self: P.UCB.formula(self) if self.t else self.arm_means)
    assert_same_results(run([P.UCB], ARMS, 600), run([branching], ARMS, 600))
    assert full_audits
