"""Generation of Python, R and Stata scripts that reproduce a fitted model.

`inspection` reduces the model and its data to one `ScriptFacts` record. The language packages
extend `base` and read only that record.
"""
