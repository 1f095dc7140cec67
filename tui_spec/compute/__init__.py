"""Partitions, tasks and executors: passes over the rows, without statistics."""
