import pytest


@pytest.fixture(autouse=True)
def use_each_partition_count(partition_count):
    """Run every model test on one partition and on seven."""
