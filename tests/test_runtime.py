from threadpoolctl import threadpool_info, threadpool_limits

from tui_spec.runtime import limit_blas_threads


def get_blas_thread_counts():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_overlapping_limits_restore_the_thread_count():
    import numpy  # noqa: F401  (loads BLAS)

    with threadpool_limits(2, user_api="blas"):
        first, second = limit_blas_threads(), limit_blas_threads()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in get_blas_thread_counts()
        second.__exit__(None, None, None)
        assert get_blas_thread_counts() == {2}
