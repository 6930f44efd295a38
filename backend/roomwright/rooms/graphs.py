"""Which things are joined, for code that runs where there is no SciPy."""

from collections.abc import Iterable


def components(nodes: Iterable[int], links: Iterable[tuple[int, int]]) -> list[list[int]]:
    """The sets of nodes that links join, each in order. A link to something that is not among the nodes is ignored.

    >>> components(range(4), [(3, 0), (1, 7)])
    [[0, 3], [1], [2]]
    """
    groups = {node: [node] for node in nodes}
    for a, b in links:
        if a in groups and b in groups and groups[a] is not groups[b]:
            smaller, larger = sorted((groups[a], groups[b]), key=len)
            larger += smaller
            groups |= dict.fromkeys(smaller, larger)
    return [sorted(group) for group in {id(group): group for group in groups.values()}.values()]
