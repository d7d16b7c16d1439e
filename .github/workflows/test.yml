name: Test and build

on:
  push:
    branches: [main]
    tags: ["**"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.os }}, Blender ${{ matrix.blender }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        # The engine's and Blender's wheels are for x64, except on macOS, where they are for arm64.
        os: [ubuntu-24.04, windows-2022, macos-15]
        blender: ["4.5", "5.3"]
        include:
          - { blender: "4.5", python: "3.11" }
          - { blender: "5.3", python: "3.13" }
    defaults:
      run:
        shell: bash
    steps:
      - name: Keep line endings, since generated files are compared byte for byte
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Set up Node.js, for the glTF validator
        uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install Blender's system libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          PYTHONPATH=tools python -c "import environment; print(environment.LINUX_LIBRARIES)" |
            xargs sudo apt-get install -y -qq
      - run: python tools/dev.py test --blender ${{ matrix.blender }}

  build:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Blender's system libraries
        run: |
          sudo apt-get update -qq
          PYTHONPATH=tools python -c "import environment; print(environment.LINUX_LIBRARIES)" |
            xargs sudo apt-get install -y -qq
      - run: python tools/dev.py build
      - uses: actions/upload-artifact@v4
        with:
          name: hitchpoint-zips
          path: dist/*.zip
          if-no-files-found: error
