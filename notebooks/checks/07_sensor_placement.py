"""Lesson 07's exercises. The truth comes from trying every choice, or from a linear programme."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator

import numpy as np
from numpy import ndarray
from scipy.optimize import linprog

import labkit as lk
from labkit.course import Case, Exercise


@functools.cache
def table() -> tuple[ndarray, ndarray]:
    """What some candidates see of the flat, and their costs."""
    flat = lk.Scene.load("flat")
    air = lk.coverage.sample(flat, resolution=0.7)
    offered = lk.coverage.candidates(flat, air, types="d435,d455,zivid,mid360", spacing=3, mount_z=2.4)
    seen = lk.coverage.visibility(flat, offered, air)
    useful = seen.mean(axis=1) > 0.04
    return seen[useful], np.array([each.cost for each in offered])[useful]


def some_rows(rng: np.random.Generator, count: int) -> tuple[ndarray, ndarray]:
    A, cost = table()
    rows = rng.choice(len(A), count, replace=False)
    return A[rows], cost[rows]


def telling(exercise: Exercise, cases: Iterator[Case]) -> Iterator[Case]:
    """Cases that tell the right answer and all of the mistakes apart, then others up to a fixed number.

    An answer here is an index, so a wrong rule often gives the right one by chance. The number is fixed
    because the verdict shows it, and the notebook stores the verdict.
    """
    answers: list[tuple[object, ...]] = [()] * (len(exercise.mistakes) + 1)
    left = len(answers) + 6  # each telling case splits off at least one answer, so this is enough
    while len(set(answers)) < len(answers):
        case = next(cases)
        given = [case.expected, *(wrong(*case.inputs.values()) for _, wrong in exercise.mistakes)]
        longer = [(*old, *np.ravel(new).tolist()) for old, new in zip(answers, given, strict=True)]
        if len(set(longer)) > len(set(answers)):
            answers, left = longer, left - 1
            yield case
    yield from itertools.islice(cases, left)


def only_best(scores: dict) -> object | None:
    """The key with the highest score, or None where two tie, since either would be right."""
    (first, top), (_, second) = sorted(scores.items(), key=lambda item: -item[1])[:2]
    return first if top > second + 1e-9 else None


def steps(rng: np.random.Generator) -> Iterator[Case]:
    while True:
        A, _ = some_rows(rng, 12)
        cost, k = rng.choice([0.8, 1.0, 2.0, 3.0], 12), int(rng.integers(1, 4))
        counts, money = some_rows(rng, 6)[0].sum(axis=0), float(rng.choice([1, 2]))
        short = np.maximum(k - counts, 0).sum()
        progress = {
            j: short - np.maximum(k - counts - A[j], 0).sum() for j in range(12) if cost[j] <= money
        }
        if (
            len(progress) > 1
            and (best := only_best({j: progress[j] / cost[j] for j in progress})) is not None
        ):
            yield Case({"A": A, "cost": cost, "counts": counts, "k": k, "money": money}, best)


greedy_step = Exercise("greedy_step", lambda rng: telling(greedy_step, steps(rng)))


def pick(merit: ndarray, allowed: ndarray | bool) -> int:
    return int(np.argmax(np.where(allowed, merit, -1)))


@greedy_step.mistake("You take the largest gain, whatever it costs. Divide the gain by the cost.")
def by_gain(A: ndarray, cost: ndarray, counts: ndarray, k: int, money: float) -> int:
    return pick((A & (counts < k)).sum(axis=1), cost <= money)


@greedy_step.mistake("You count every point that a candidate sees. Count only those with `counts < k`.")
def by_size(A: ndarray, cost: ndarray, counts: ndarray, k: int, money: float) -> int:
    return pick(A.sum(axis=1) / cost, cost <= money)


@greedy_step.mistake(
    "You count only points that nothing sees. For k = 2, one that is seen once needs more."
)
def only_unseen(A: ndarray, cost: ndarray, counts: ndarray, k: int, money: float) -> int:
    return pick((A & (counts == 0)).sum(axis=1) / cost, cost <= money)


@greedy_step.mistake("A point that k sensors see needs no more. Use `counts < k`, not `<=`.")
def one_too_many(A: ndarray, cost: ndarray, counts: ndarray, k: int, money: float) -> int:
    return pick((A & (counts <= k)).sum(axis=1) / cost, cost <= money)


@greedy_step.mistake(
    "You weight each point by how many sensors it lacks. One candidate adds one sensor, so each point counts once."
)
def weighted(A: ndarray, cost: ndarray, counts: ndarray, k: int, money: float) -> int:
    return pick(A @ np.maximum(k - counts, 0) / cost, cost <= money)


@greedy_step.mistake(
    "Your gains are only True or False: `@` between two bool arrays does not count. Use `&` and a sum."
)
def bool_product(A: ndarray, cost: ndarray, counts: ndarray, k: int, money: float) -> int:
    return pick(A @ (counts < k) / cost, cost <= money)


@greedy_step.mistake("Your choice may cost more than `money`. Give such candidates a merit of −1.")
def on_credit(A: ndarray, cost: ndarray, counts: ndarray, k: int, money: float) -> int:
    return pick((A & (counts < k)).sum(axis=1) / cost, True)


@greedy_step.mistake("A candidate that costs exactly `money` is affordable. Use `<=`.")
def keeps_change(A: ndarray, cost: ndarray, counts: ndarray, k: int, money: float) -> int:
    return pick((A & (counts < k)).sum(axis=1) / cost, cost < money)


@greedy_step.mistake(
    "Your index counts only the affordable candidates. Keep one merit for each row of `A`."
)
def renumbered(A: ndarray, cost: ndarray, counts: ndarray, k: int, money: float) -> int:
    return int(np.argmax(((A & (counts < k)).sum(axis=1) / cost)[cost <= money]))


def swaps(rng: np.random.Generator) -> Iterator[Case]:
    while True:
        A, chosen = some_rows(rng, 12)[0], rng.choice(12, 3, replace=False).tolist()
        sets = [set(np.flatnonzero(row)) for row in A]
        covered = {
            (old, new): len(sets[new].union(*(sets[j] for j in chosen if j != old)))
            for old in chosen
            for new in range(12)
        }
        if best := only_best(covered):
            yield Case({"A": A, "chosen": chosen}, best)


best_swap = Exercise("best_swap", lambda rng: telling(best_swap, swaps(rng)))


def others(A: ndarray, chosen: list[int]) -> ndarray:
    """(chosen, N): what is covered without each."""
    return A[chosen].sum(axis=0) - A[chosen] > 0


def best_pair(score: ndarray, olds: list[int]) -> tuple[int, int]:
    position, new = np.unravel_index(np.argmax(score), score.shape)
    return olds[position], int(new)


@best_swap.mistake(
    "Your `old` is a position in `chosen`. Return the candidate itself, `chosen[position]`."
)
def position(A: ndarray, chosen: list[int]) -> tuple[int, int]:
    return best_pair((others(A, chosen)[:, None] | A).sum(axis=2), list(range(len(chosen))))


@best_swap.mistake("You have the right pair, in the wrong order. Return `(old, new)`.")
def reversed_pair(A: ndarray, chosen: list[int]) -> tuple[int, int]:
    return best_pair((others(A, chosen)[:, None] | A).sum(axis=2), chosen)[::-1]


@best_swap.mistake(
    "You compare what `new` gains, and forget what `old` loses. Compare the totals afterwards."
)
def gain_only(A: ndarray, chosen: list[int]) -> tuple[int, int]:
    return best_pair((~others(A, chosen)[:, None] & A).sum(axis=2), chosen)


@best_swap.mistake(
    "You took away every point that `old` sees, but the others still see some of them. Start from the others."
)
def takes_shared_points(A: ndarray, chosen: list[int]) -> tuple[int, int]:
    return best_pair(((A[chosen].any(axis=0) & ~A[chosen])[:, None] | A).sum(axis=2), chosen)


@best_swap.mistake(
    "You always drop the sensor that is missed least. Another may have a better replacement."
)
def weakest_only(A: ndarray, chosen: list[int]) -> tuple[int, int]:
    weakest = int(others(A, chosen).sum(axis=1).argmax())
    return chosen[weakest], int((others(A, chosen)[weakest] | A).sum(axis=1).argmax())


def purchases(rng: np.random.Generator) -> Iterator[Case]:
    while True:
        A, cost = some_rows(rng, 10)
        sizes = A.sum(axis=1)
        needed = int(rng.uniform(0.4, 0.8) * sizes.sum())
        least = linprog(cost, A_ub=[-sizes], b_ub=[-needed], bounds=(0, 1)).fun
        yield Case({"sizes": sizes, "cost": cost, "needed": needed}, round(least, 6))


def some_purchases(rng: np.random.Generator) -> Iterator[Case]:
    yield from telling(counting_bound, purchases(rng))
    inputs = {"sizes": np.array([40, 10]), "cost": np.array([2.0, 1.0]), "needed": 10}
    yield Case(inputs, 0.5, "a target that a part of one candidate meets")


counting_bound = Exercise("counting_bound", some_purchases, tolerance=1e-4)


def bought(sizes: ndarray, cost: ndarray, needed: int, order: ndarray) -> tuple[ndarray, ndarray]:
    """The share of each candidate that is bought, in this order, and its cost."""
    return np.clip((needed - sizes[order].cumsum()) / sizes[order] + 1, 0, 1), cost[order]


@counting_bound.mistake(
    "You buy all of the last candidate. That is too much for a bound: buy only a share of it."
)
def whole_last(sizes: ndarray, cost: ndarray, needed: int) -> float:
    share, price = bought(sizes, cost, needed, np.argsort(cost / sizes))
    return round(np.ceil(share) @ price, 6)


@counting_bound.mistake("You stop short of `needed`. Add a share of the next candidate.")
def no_last(sizes: ndarray, cost: ndarray, needed: int) -> float:
    share, price = bought(sizes, cost, needed, np.argsort(cost / sizes))
    return round(np.floor(share) @ price, 6)


@counting_bound.mistake(
    "You buy the largest candidates first. Sort by the price of a point, `cost / sizes`."
)
def largest_first(sizes: ndarray, cost: ndarray, needed: int) -> float:
    return round(np.dot(*bought(sizes, cost, needed, np.argsort(-sizes))), 6)


@counting_bound.mistake("You buy the dearest points first. `np.argsort` puts the smallest first.")
def dearest_first(sizes: ndarray, cost: ndarray, needed: int) -> float:
    return round(np.dot(*bought(sizes, cost, needed, np.argsort(sizes / cost))), 6)


@counting_bound.mistake(
    "You buy the best candidate many times. That is a weaker bound: each is there only once."
)
def best_again(sizes: ndarray, cost: ndarray, needed: int) -> float:
    return round(needed * np.min(cost / sizes), 6)


def greedy_layout(A: ndarray, price: ndarray, needed: int) -> list[int]:
    chosen: list[int] = []
    while A[chosen].any(axis=0).sum() < needed:
        gain = (A & ~A[chosen].any(axis=0)).sum(axis=1)
        chosen.append(int(np.argmax(gain / price)))
    return chosen


def moves(A: ndarray, cost: ndarray, needed: int, chosen: list[int]) -> list[tuple[list[int], str]]:
    """Every drop and swap that improves a layout: the layout afterwards, and the move in words."""
    now = A[chosen].any(axis=0).sum()
    drops, swaps = [], []
    for old, without in zip(chosen, others(A, chosen), strict=True):
        rest = [j for j in chosen if j != old]
        if without.sum() >= needed:
            drops.append((rest, f"dropping row {old}"))
        totals = (A | without).sum(axis=1)
        is_cheaper = (cost < cost[old]) & (totals >= needed)
        sees_more = (cost == cost[old]) & (totals > now)
        for new in np.flatnonzero(is_cheaper | sees_more).tolist():
            swaps.append(([*rest, new], f"swapping row {old} for row {new}"))
    return drops + swaps


def traps(rng: np.random.Generator) -> Iterator[Case]:
    """Parts of the flat's table on which swaps beat greedy, even with its redundant sensors dropped."""
    while True:
        A, cost = some_rows(rng, 40)
        needed = int(rng.uniform(0.8, 0.97) * A.any(axis=0).sum())
        chosen = greedy_layout(A, cost, needed)
        while better := moves(A, cost, needed, chosen):
            chosen = better[0][0]
        if cost[chosen].sum() < cost[never_swaps(A, cost, needed)].sum() - 0.1:
            yield Case({"A": A, "cost": cost, "needed": needed}, sorted(chosen))


def thrift(result: ndarray, case: Case) -> tuple[float, str]:
    """Local searches end in different places, so any local optimum that is no dearer than greedy passes."""
    A, cost, needed = case.inputs.values()
    if result.ndim != 1 or result.dtype == bool or not np.isin(result, range(len(A))).all():
        return 0, "Return a list of row numbers of `A`."
    chosen = result.astype(int).tolist()
    if len(set(chosen)) < len(chosen):
        return 0, "It lists a row twice."
    seen = A[chosen].any(axis=0).sum()
    if seen < needed:
        return 0, f"It sees {seen} points, and {needed} are needed."
    paid, enough = cost[chosen].sum(), cost[case.expected].sum()
    better = moves(A, cost, needed, chosen)
    is_no_dearer_than_greedy = paid < cost[greedy_layout(A, cost, needed)].sum() + 1e-9
    if paid < enough + 1e-9 or (is_no_dearer_than_greedy and not better):
        return 1, ""
    advice = f" It is improved by {better[0][1]}." if better else ""
    return 0.8 * (2 - paid / enough), f"It costs {paid:.1f}, and {enough:.1f} is possible.{advice}"


def overtaken(rng: np.random.Generator) -> Case:
    """Greedy takes a wide sensor first, and then two that see all of its points. No swap removes it."""
    A = np.zeros((3, 20), bool)
    A[0, 3:17] = A[1, :10] = A[2, 10:] = True
    order = rng.permutation(3)
    inputs = {"A": A[order], "cost": np.ones(3), "needed": 20}
    return Case(inputs, np.flatnonzero(order > 0).tolist(), "a table with a redundant sensor")


def layouts(rng: np.random.Generator) -> Iterator[Case]:
    """Five traps, the first of which also sets the known mistakes apart."""
    cases = traps(rng)
    for case in cases:
        given = [wrong(*case.inputs.values()) for _, wrong in cheapest_layout.mistakes]
        all_fail = all(thrift(np.array(each), case)[0] < 1 for each in given)
        if all_fail and len(set(map(frozenset, given))) == len(given):
            return itertools.chain([case], itertools.islice(cases, 3), [overtaken(rng)])


cheapest_layout = Exercise("cheapest_layout", layouts, score=thrift, canonical=np.sort, points=3)


@cheapest_layout.mistake("This is the greedy layout, which is a good start. Now drop and swap sensors.")
def greedy_only(A: ndarray, cost: ndarray, needed: int) -> list[int]:
    return greedy_layout(A, cost, needed)


@cheapest_layout.mistake(
    "You buy by gain alone, and stop there. Use gain per cost, and then drop and swap."
)
def gain_alone(A: ndarray, cost: ndarray, needed: int) -> list[int]:
    return greedy_layout(A, np.ones(len(A)), needed)


@cheapest_layout.mistake(
    "You drop redundant sensors, but never swap. A swap that sees more can make another one redundant."
)
def never_swaps(A: ndarray, cost: ndarray, needed: int) -> list[int]:
    chosen = greedy_layout(A, cost, needed)
    for old in list(chosen):
        if A[[j for j in chosen if j != old]].any(axis=0).sum() >= needed:
            chosen.remove(old)
    return chosen
