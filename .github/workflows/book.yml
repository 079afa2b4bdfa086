# Publishing needs one setting: Settings > Pages > Build and deployment > Source: "GitHub Actions".
name: Test and publish

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  # The switch. With "true", the published pages and the PDF show photographs from both data sets.
  # Whether you may publish those is for you to settle first:
  # - CUB-200-2011: its makers do not own the images' copyright, and limit their use to
  #   non-commercial research and education. https://data.caltech.edu/records/65de6-vp158
  # - Caltech-101: the terms are those on https://data.caltech.edu/records/mzrjq-6wc02
  PUBLISH_WITH_DATA: "false"

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      PARTWHOLE_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
      PARTWHOLE_BRANCH: main
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make test
      - name: Fetch the data sets
        if: env.PUBLISH_WITH_DATA == 'true' && github.event_name != 'pull_request'
        run: make data
      - name: Build the pages and the PDF
        run: make pdf
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  # A plain install, used as the README says. Publishing does not wait for it.
  commands:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.14"
      - run: pip install --constraint constraints.txt .
      - name: Draw some images
        shell: python
        run: |
          import sys
          from pathlib import Path
          sys.path.append("tests")
          from worlds import write_arrangements, write_birds
          write_arrangements(Path("runs/shapes"), 8)
          write_arrangements(Path("runs/new"), 1, seed=1)
          write_birds(Path("runs/birds"), 4)
      - name: Evaluate, train and predict
        working-directory: runs
        run: |
          partwhole evaluate objects shapes --report report
          for method in objects ommer; do
            partwhole train "$method" shapes --out "$method.model"
            partwhole predict "$method.model" new --csv "$method.csv" --explain "why-$method"
          done
          partwhole train beyond birds --out beyond.model
          partwhole predict beyond.model birds/images --json
          partwhole claims
          partwhole handout handout
      - name: Predict from a pattern that the shell does not expand
        if: runner.os == 'Windows'
        shell: cmd
        run: partwhole predict runs\objects.model runs\new\a\*.png
      - name: Train with contours, and build the book
        if: runner.os != 'Linux' # higra has no release for its arm64
        working-directory: runs
        run: |
          partwhole train xie birds --out xie.model --words 48
          partwhole predict xie.model birds/images --annotations birds
          partwhole build book

  publish:
    if: github.event_name != 'pull_request' && github.ref == 'refs/heads/main'
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
