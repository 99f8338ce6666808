__version__ = "0.1.0"

REPOSITORY = "clinic-gate/clinic"  # On GitHub.
