import numpy as np

from tui_spec.compute.cache import MemoryCache


def test_least_recently_used_entry_is_evicted():
    cache = MemoryCache(250_000)
    for key in "abac":
        cache.get_or_compute(key, lambda: np.zeros(12_500))
    assert sorted(cache) == ["a", "c"]


def test_evicted_value_is_reused_while_referenced():
    cache = MemoryCache(150_000)
    first = cache.get_or_compute("first", lambda: np.zeros(12_500))
    cache.get_or_compute("second", lambda: np.zeros(12_500))
    assert "first" not in cache
    assert cache.get_or_compute("first", lambda: None) is first


def test_oversized_value_is_the_only_entry():
    cache = MemoryCache(10_000)
    cache.get_or_compute("small", lambda: None)
    cache.get_or_compute("large", lambda: np.zeros(100_000))
    assert list(cache) == ["large"]
