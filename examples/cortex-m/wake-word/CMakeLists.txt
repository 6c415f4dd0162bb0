# Firmware with a TFLite model in it. ./run builds it with toolchain.cmake.
cmake_minimum_required(VERSION 3.20)
project(WakeWord LANGUAGES C)

find_package(ArenaCompile REQUIRED CONFIG)

add_executable(firmware.elf main.c ../start.c)
target_link_options(firmware.elf PRIVATE -nostartfiles "-T${PROJECT_SOURCE_DIR}/../link.ld")
target_link_libraries(firmware.elf PRIVATE m)
arena_add_model(firmware.elf "${MODEL}" NAME wake_word CPU cortex-m4 BUDGET 48KiB)
