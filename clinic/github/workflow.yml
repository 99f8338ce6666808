name: clinic

on:
  pull_request:
  merge_group:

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
      # Install your project's dependencies here, as for its tests: npm ci, uv sync.
      - uses: clinic-gate/clinic@v0.1.0 # zizmor: ignore[unpinned-uses]
