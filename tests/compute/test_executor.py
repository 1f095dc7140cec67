import pickle
import subprocess
import sys
import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tui_spec.compute.cancellation import CancelledError, cancel_when
from tui_spec.compute.executor import LocalExecutor
from tui_spec.compute.reductions import concatenate_partials
from tui_spec.compute.row_values import describe_column, map_rows
from tui_spec.compute.tasks import AllRowsTask, reduce_all_rows, reduce_rows
from tui_spec.readers.loading import load_dataset

X = describe_column("x")


def build_executor(partition_count):
    dataset = load_dataset(pd.DataFrame({"x": np.arange(20.0)}))
    return LocalExecutor(
        replace(dataset, source=replace(dataset.source, partition_count=partition_count))
    )


@pytest.mark.parametrize("count", [1, 3, 7, 50])
def test_partials_are_merged_in_row_order(count):
    tasks = [reduce_rows(np.copy, X, merge=concatenate_partials), reduce_rows(np.sum, X)]
    values, total = build_executor(count).run_tasks(tasks)
    assert (values.tolist(), total) == (list(range(20)), 190)


def test_all_rows_task_runs_once_on_every_row():
    assert build_executor(7).run_task(reduce_all_rows(np.median, X)) == 9.5


def test_deferred_task_joins_the_next_pass():
    executor = build_executor(3)
    deferred = executor.defer_task(reduce_rows(np.sum, X))
    assert not deferred.is_done
    assert executor.run_tasks([reduce_rows(len, X)]) == [20]
    assert deferred.is_done and executor.get_result(deferred) == 190


def test_deferred_task_survives_a_cancelled_pass():
    executor = build_executor(3)
    deferred = executor.defer_task(reduce_rows(np.sum, X))
    with pytest.raises(CancelledError), cancel_when(lambda: True):
        executor.run_task(reduce_rows(len, X))
    assert executor.get_result(deferred) == 190


def test_retained_value_lives_as_long_as_its_description():
    executor, squares = build_executor(1), map_rows(np.square, X).retain()
    reference = weakref.ref(executor.run_task(AllRowsTask(squares)))
    assert executor.run_task(AllRowsTask(squares)) is reference()
    del squares
    assert reference() is None


def test_pickled_dataset_and_task_run_in_another_process():
    payload = pickle.dumps((build_executor(3).dataset, reduce_rows(np.sum, map_rows(np.square, X))))
    script = (
        "import pickle, sys; from tui_spec.compute.executor import LocalExecutor; "
        "dataset, task = pickle.load(sys.stdin.buffer); "
        "print(LocalExecutor(dataset).run_task(task))"
    )
    output = subprocess.check_output([sys.executable, "-c", script], input=payload)
    assert float(output) == sum(x * x for x in range(20))
