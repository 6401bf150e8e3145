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


def drops_a_row(self, arm, reward):
    over = np.broadcast_to(P.uncolumn(self.t) == 300, self.lanes)
    self.active[means(self).argmin(axis=-1)[over]] = False  # the arm's number, in the place of the lane's


def among_active(self):
    return np.where(self.active, -self.pulls, means(self) - 1e9)


def pooled_at_first(self):
    draws = P.Thompson.formula(self)
    return np.where(self.t < 20, pooled(draws), draws)


SLIPS = {
    "a row for an arm": mine(
        P.BasePolicy, active=P.PerArm(True, dtype=bool), learn=drops_a_row, preferences=among_active
    ),
    "a vote before a shortcut takes over": mine(P.Thompson, formula=pooled_at_first, shortcut=P.SkippedDraws),
    "a vote at one step": at_steps(700, 700, pooled),
    "a vote at the last step": at_steps(999, 999, pooled),
    "a vote after a random start": mine(
        at_steps(700, 700, pooled), luck=P.PerArm(lambda self: self.stream.uniform(3)), learn=lambda self, *_: self.luck
    ),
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


def test_a_write_to_a_row_other_than_the_first_is_refused():
    with pytest.raises(PolicyError, match="repetition 2, .*lanes affect each other"):
        run([SLIPS["a row for an arm"]], [Bernoulli(p) for p in (0.9, 0.6, 0.0)], 1000, 20)


@pytest.mark.parametrize("pool", [np.min, np.max])
def test_it_does_not_clear_a_sweep_whose_values_are_pooled(pool, full_audits):
    pooling = mine(P.UCBalpha, formula=lambda self: self.arm_means + pool(self.alpha) * self.arm_widths)
    with pytest.raises(PolicyError, match="lanes affect each other"):
        run([{"archtype": pooling, "sweep": {"alpha": [0.5, 4]}}], ARMS, 400, 3)


def test_it_keeps_no_draws_once_it_has_given_up(monkeypatch):
    kept, passed = [], quick_audit.QuickAudit.passed

    def noting(audit):
        kept.extend(sum(map(len, tape.log)) for tape in audit.stream.tapes.values())
        return passed(audit)

    monkeypatch.setattr(quick_audit.QuickAudit, "passed", noting)
    run(
        [mine(P.BasePolicy, preferences=lambda self: self.stream.normal(3) + int(self.t), learn=lambda *_: 0)],
        ARMS,
        5000,
    )
    assert 0 < max(kept) < 1500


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
