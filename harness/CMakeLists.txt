add_subdirectory(worker)
add_subdirectory(adapter)
add_subdirectory(confine)
add_subdirectory(unpack)
add_subdirectory(record/preload)
add_subdirectory(try/preload)

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBS IMPORTED_TARGET glib-2.0>=2.68 jansson libzstd libdw libelf libseccomp)
find_library(CSV_LIBRARY csv) # libcsv has no pkg-config file
if(NOT LIBS_FOUND OR NOT CSV_LIBRARY)
  message(FATAL_ERROR "A library is missing. Run ./setup, which names and installs it.")
endif()
include(${PROJECT_SOURCE_DIR}/cmake/layers.cmake)

layer(util)
layer(trace ON util)
layer(model ON trace)
layer(plugin ON model)
layer(supervise ON plugin)
layer(measure ON supervise)
layer(cause ON supervise)
layer(report ON model)
set(features check explain grade record try)
foreach(feature ${features})
  layer(${feature} ON measure cause report)
endforeach()
layer(cli ON ${features})

# Only the supervisor knows how a worker is spoken to.
show_headers(supervise PRIVATE worker)

target_link_libraries(util PUBLIC PkgConfig::LIBS ${CSV_LIBRARY} m)
target_compile_definitions(util PUBLIC BENCH_VERSION="${PROJECT_VERSION}" BENCH_LIB="${BENCH_LIB}"
                           BENCH_SHARE="${BENCH_SHARE}" BENCH_INCLUDE="${BENCH_INCLUDE}")

if(BENCH_SANITIZE)
  target_compile_options(util PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all
                         -fno-omit-frame-pointer)
  target_link_options(util PUBLIC -fsanitize=address,undefined)
endif()

add_executable(malloc-bench main.c)
target_link_libraries(malloc-bench PRIVATE cli)
set_target_properties(malloc-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS malloc-bench DESTINATION bin)
