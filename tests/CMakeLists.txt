if(NOT BENCH_SANITIZE) # these are always sanitized, so once is enough
  add_subdirectory(allocators)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

set(skip_status 77)
add_library(test_support STATIC support.c)
target_link_libraries(test_support PUBLIC cli PkgConfig::CMOCKA)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/harness)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           BINARY_DIR="${PROJECT_BINARY_DIR}" SKIP_STATUS=${skip_status})

file(GLOB sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  string(REGEX MATCHALL "\nTEST\\([a-z0-9_]+" cases "${text}")
  list(TRANSFORM cases REPLACE "\nTEST\\(" "")
  if(BENCH_SANITIZE) # ASan cannot start under `ulimit -v`
    list(FILTER cases EXCLUDE REGEX "^a_limit_on_memory")
  endif()
  string(REPLACE test_ "" group ${name})
  foreach(case ${cases})
    add_test(NAME ${group}.${case} COMMAND ${name} ${case})
    set_tests_properties(${group}.${case} PROPERTIES SKIP_RETURN_CODE ${skip_status})
  endforeach()
endforeach()

target_sources(test_parts PRIVATE ../harness/worker/pattern.c ../harness/worker/shadow.c)

# Without BENCH_FUZZ it is only compiled, so that it keeps up with the harness.
if(BENCH_FUZZ)
  add_executable(fuzz fuzz/fuzz.c)
  target_compile_options(util PUBLIC -fsanitize=fuzzer-no-link)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz OBJECT fuzz/fuzz.c)
endif()
target_link_libraries(fuzz PRIVATE report)
