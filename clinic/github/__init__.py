"""What the GitHub Action runs."""

REPOSITORY = "clinic-gate/clinic"
HOME = f"https://github.com/{REPOSITORY}"
