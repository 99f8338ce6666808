"""Repeated fixes become ast-grep rules. `learner` runs the steps, and `live` does so within one run of `fix`.

gather    record (a run's fixes), history (git's log) -> statements, examples -> store
draft     shapes (clusters) -> generalise -> documents, naming -> drafting; habits filters history, buying asks a model
judge     gate, with cases and probes; then replay, over the repository
keep      shelf (the files), lessons (the report), inventory (what each rule has earned)
"""
