"""`clinic audit`: what other tools spent on models, read from their logs."""
