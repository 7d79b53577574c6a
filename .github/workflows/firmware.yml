# NOT YET RUN. This builds with PlatformIO's official platforms and with ESP-IDF, which the tests replace by stand-ins.
# Until it has passed once, no Arduino image for an ESP32, a Pico or a Nano 33 BLE has been built.
name: firmware

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  platformio:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install ".[flash]"
      - name: Build every environment
        run: pio run $(sed -n 's/^\[env:\(.*\)\]$/-e \1/p' platformio.ini)
      - name: Check the stack of the images that the official compilers made
        run: |
          sudo apt-get update
          sudo apt-get install --no-install-recommends binutils-arm-none-eabi binutils-avr
          python tools/board_sizes.py .pio/build

  esp-idf:
    runs-on: ubuntu-latest
    container: espressif/idf:v5.3.2
    strategy:
      matrix:
        chip: [esp32, esp32c3, esp32s3]
    steps:
      - uses: actions/checkout@v4
      - name: Build a new project with the library as a component
        shell: bash
        run: |
          . "$IDF_PATH/export.sh"
          idf.py create-project consumer
          mkdir consumer/components
          cp -r firmware/lib/nibblemi consumer/components/
          printf '#include "nibblemi.h"\nvoid app_main(void) { nmi_config none = {0}; nmi_ram_bytes(&none); }\n' \
            > consumer/main/consumer.c
          idf.py -C consumer set-target ${{ matrix.chip }} build
