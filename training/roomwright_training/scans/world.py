"""A building as labelled triangles, with the elements that a scan of it should yield."""

from dataclasses import dataclass, field

import numpy as np

from roomwright.scan.scene import Element
from roomwright.scan.vocabulary import Surface

from .soup import Soup

GLASS = -1  # in place of a surface: it returns nothing to a sensor


@dataclass
class World:
    elements: list[Element] = field(default_factory=list)
    soups: list[Soup] = field(default_factory=list)
    labels: list[tuple[int, int]] = field(default_factory=list)  # each soup's surface, and its element or -1

    def name(self, element: Element) -> int:
        self.elements.append(element)
        return len(self.elements) - 1

    def add(self, soup: Soup, surface: int = Surface.OTHER, element: int = -1) -> None:
        self.soups.append(soup)
        self.labels.append((surface, element))

    def flattened(self) -> tuple[Soup, np.ndarray]:
        """All triangles, and their labels (n, 2)."""
        labels = np.repeat(np.array(self.labels, np.int16), [len(soup) for soup in self.soups], 0)
        return np.concatenate(self.soups, dtype=np.float32), labels
