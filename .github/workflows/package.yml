# NOT YET RUN on GitHub. The same tests and the Linux x86-64 wheel have been run on Debian 12; nothing has been built or
# run on macOS, Windows or Arm.
name: package

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - name: Let the PlatformIO tests cut themselves off from the network
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run all tests but those on the public data sets, which are not in the repository
        run: env -u CI make test

  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - name: Build the wheel, and test it on two versions of Python
        uses: pypa/cibuildwheel@v3.2.1
        env:
          CIBW_BUILD: cp311-* cp313-*
          CIBW_SKIP: "*-musllinux* *-win32 *_i686"
          CIBW_ENVIRONMENT: CI=
          CIBW_TEST_REQUIRES: pytest pytest-timeout hypothesis polars openpyxl
          CIBW_TEST_COMMAND: >-
            nibblemi compare example:digits --min-overlap 1 &&
            pytest {project}/tests/laptop {project}/tests/core/test_few_bits.py {project}/tests/core/test_compare.py
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: wheelhouse/*.whl

  sdist:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: pipx run build --sdist
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist/*.tar.gz
