add_subdirectory(worker)
add_subdirectory(record/preload)

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBS IMPORTED_TARGET glib-2.0>=2.68 jansson libzstd libdw libelf libseccomp)
find_library(CSV_LIBRARY csv) # libcsv has no pkg-config file
if(NOT LIBS_FOUND OR NOT CSV_LIBRARY)
  message(FATAL_ERROR "A library is missing. Run ./setup, which names and installs it.")
endif()

# All but the command line, so that tests and fuzzers can link it.
file(GLOB sources CONFIGURE_DEPENDS util/*.c trace/*.c plugin/*.c measure/*.c
     diagnose/*.c grade/*.c record/*.c report/*.c)
add_library(harness STATIC ${sources})
target_include_directories(harness PUBLIC .)
target_compile_definitions(harness PUBLIC BENCH_VERSION="${PROJECT_VERSION}"
                           BENCH_LIB="${BENCH_LIB}" BENCH_SHARE="${BENCH_SHARE}"
                           BENCH_INCLUDE="${BENCH_INCLUDE}")
target_link_libraries(harness PUBLIC PkgConfig::LIBS ${CSV_LIBRARY} m)

file(GLOB sources CONFIGURE_DEPENDS cli/*.c)
add_executable(malloc-bench ${sources})
target_link_libraries(malloc-bench PRIVATE harness)
set_target_properties(malloc-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS malloc-bench DESTINATION bin)
