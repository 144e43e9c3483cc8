name: test

on:
  push:
  pull_request:
  schedule:
    - cron: "17 4 1 * *" # monthly

permissions:
  contents: read

# Every runner comes with Google Chrome, which the browser tests use. Every runner sets CI, so the
# tests of the install run too: on 3.11 and 3.12, these run the notebooks on the oldest libraries.
jobs:
  with-make:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13", "3.14", "3.15"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: bash .ci/run

  with-pip:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, macos-15-intel]
        python: ["3.11", "3.15"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: python -m pip install --only-binary ":all:" -r requirements.txt -e .
      - run: python -c "import matplotlib.pyplot" # or a notebook announces the font cache
      - run: python -m pytest -n 2 --dist loadscope --nbval --nbval-current-env tests notebooks
