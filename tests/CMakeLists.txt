add_subdirectory(allocators)

find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(test_support STATIC support.c)
target_link_libraries(test_support PUBLIC harness PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           BINARY_DIR="${PROJECT_BINARY_DIR}")

file(GLOB sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# Without BENCH_FUZZ it is only compiled, so that it keeps up with the harness.
if(BENCH_FUZZ)
  add_executable(fuzz fuzz/fuzz.c)
  target_compile_options(harness PUBLIC -fsanitize=fuzzer-no-link,address,undefined
                         -fno-sanitize-recover=all)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer,address,undefined)
else()
  add_library(fuzz OBJECT fuzz/fuzz.c)
endif()
target_link_libraries(fuzz PRIVATE harness)
