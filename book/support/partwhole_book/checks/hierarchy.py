"""Checks for "The hierarchy"."""

from itertools import accumulate
from math import comb
from operator import or_

import numpy as np

from partwhole.core.arrays import Floats
from partwhole.ommer.hierarchy import Tree
from partwhole_book.checks import demand, exercise, expect, expect_function


@exercise(
    "maxima",
    hint="Write down the scores along each of the three paths, and mark the peaks of each.",
)
def maxima_by_hand(maxima: object) -> None:
    tree = Tree({1: 0.2, 2: 0.9, 4: 0.1, 3: 0.6, 7: 0.4}, [(1, 2), (3, 4)])
    mistakes = {
        "A leaf or the root is kept too, if it beats its one neighbour on a path.": {3},
        "A node need not beat both its children. One path is enough.": {2},
        "Walk the path from leaf 1 again. It does not pass through leaf 2.": {2, 7},
        "Walk the path from leaf 4 too.": {2, 3},
    }
    expect(maxima, set(tree.local_maxima()), mistakes)


@exercise("cost", hint="Count the first round's pairs. In each later round, which pairs are new?")
def cost_of_a_tree(cost: object) -> None:
    mistakes = {
        "That is the first round. Each new node must be tried too.": lambda n: comb(n, 2),
        "That scores every pair anew in each round.": lambda n: comb(n + 1, 3),
        "Count only the unions, and not the leaves.": lambda n: (n - 1) ** 2 + n,
    }
    expect_function(cost, lambda n: comb(n, 2) + comb(n - 1, 2), [2, 3, 5, 14], mistakes)


def _shares_in_a_chain(count: int) -> Floats:
    leaves = [1 << leaf for leaf in range(count)]
    nodes = list(accumulate(leaves, or_))
    chain = Tree(merges=list(zip(nodes[:-1], leaves[1:], strict=True)))
    return chain.shares(nodes[-1:])[0, :count]


@exercise(
    "root_shares",
    hint="Count the merges that each leaf passes through. The shares must sum to one.",
)
def root_of_a_chain(root_shares: object) -> None:
    mistakes = {
        "Each merge gives half to the newcomer, however large the node.": lambda n: [1 / n] * n,
        "The first two leaves join in the same merge.": lambda n: 0.5 ** np.arange(n, 0, -1),
        "Put the leaves that joined first at the start.": lambda n: _shares_in_a_chain(n)[::-1],
    }
    expect_function(root_shares, _shares_in_a_chain, [2, 3, 6], mistakes)


@exercise(
    "still_a_chain",
    "contested",
    hint="Give `grow` a score that takes `np.maximum` of the motorcycle's posterior and `rival`.",
)
def two_classes(still_a_chain: object, contested: object) -> None:
    demand(isinstance(contested, Tree), "Set `contested` to what `grow` returns.")
    unions = [a | b for a, b in getattr(contested, "merges", [])]
    expect(unions, [3, 12, 15], {"That is the motorcycle's tree alone.": [3, 7, 15]})
    expect(still_a_chain, False, hint="Count the `branches` of the tree that you grew.")
