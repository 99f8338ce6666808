name: clinic

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: clinic-${{ github.ref }}

jobs:
  clinic:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
        with:
          python-version-file: .python-version
      - name: Install the project
        run: python3 -m venv .venv && .venv/bin/pip install --quiet --editable '.[dev]'
      - uses: ./ # zizmor: ignore[self-repository] actionlint does not know `$/`.
