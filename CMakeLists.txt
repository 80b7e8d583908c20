cmake_minimum_required(VERSION 3.18)
project(malloc-bench VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Trace-driven benchmarking and comparison of memory allocators")

option(BENCH_WERROR "Treat warnings as errors" OFF)
option(BENCH_TESTS "Build the tests" OFF)
option(BENCH_SANITIZE "Build the command, but not its workers, under ASan and UBSan" OFF)
option(BENCH_FUZZ "With the tests, the sanitizers and clang, build the fuzzer" OFF)

# A build prints only what goes wrong; `make VERBOSE=1` shows every command.
set_property(GLOBAL PROPERTY RULE_MESSAGES OFF)
set_property(GLOBAL PROPERTY TARGET_MESSAGES OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wconversion $<$<BOOL:${BENCH_WERROR}>:-Werror>)

# The build tree is laid out like an installed one, so the command finds its files the same way.
set(BENCH_LIB lib/malloc-bench)
set(BENCH_SHARE share/malloc-bench)
set(BENCH_INCLUDE include/malloc-bench)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${BENCH_SHARE} ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/${BENCH_INCLUDE} SYMBOLIC)
foreach(folder allocators traces plot viewer)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/${BENCH_SHARE}/${folder}
       SYMBOLIC)
endforeach()

include(cmake/word_sizes.cmake)
add_subdirectory(allocators)
add_subdirectory(harness)
include(cmake/install.cmake)
if(BENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
