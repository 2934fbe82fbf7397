"""A binary max-heap inside kernels. The caller keeps its size and sees that there is room."""

import numpy as np

from smt_morph.support.jit import inline, routine

HEAP = np.dtype([("key", np.float64), ("item", np.int64)])


@routine
def sift_down(heap: np.ndarray, size: int, place: int, key: float, item: int) -> None:
    """Put an entry at `place`, or as far below it as its key demands."""
    while 2 * place + 1 < size:
        larger = 2 * place + 1
        if larger + 1 < size:
            larger += heap[larger + 1].key > heap[larger].key
        if heap[larger].key <= key:
            break
        heap[place] = heap[larger]
        place = larger
    heap[place].key, heap[place].item = key, item


@inline
def heapify(heap: np.ndarray, size: int) -> None:
    for place in range(size // 2 - 1, -1, -1):
        sift_down(heap, size, place, heap[place].key, heap[place].item)


@inline
def push(heap: np.ndarray, size: int, key: float, item: int) -> int:
    """Add an entry, and return the new size."""
    place = size
    while place and heap[(place - 1) >> 1].key < key:
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place].key, heap[place].item = key, item
    return size + 1


@inline
def pop(heap: np.ndarray, size: int) -> tuple[int, int]:
    """Remove the entry with the greatest key. Return its item and the new size."""
    item, size = heap[0].item, size - 1
    sift_down(heap, size, 0, heap[size].key, heap[size].item)
    return item, size


@inline
def keep_best(heap: np.ndarray, size: int, score: float, item: int) -> int:
    """Offer an item to a heap that keeps the highest scores that fit. Keys are negated, so the top
    is the worst that is kept. Return the new size."""
    if size < len(heap):
        return push(heap, size, -score, item)
    if -score < heap[0].key:
        sift_down(heap, size, 0, -score, item)
    return size
