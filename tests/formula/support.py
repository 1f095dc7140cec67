from tui_spec.formula.evaluation import evaluate_expression


def evaluate_all_rows(expr, dataset, read_lag=None):
    def read_column(name):
        return dataset.source.read_column(name, slice(None))

    return evaluate_expression(expr, dataset, dataset.row_count, read_column, read_lag)
