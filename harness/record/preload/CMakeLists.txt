# The recorder is loaded into other people's programs, so it links libc alone and is never sanitized.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(recorder MODULE ${sources})
target_include_directories(recorder PRIVATE ../..)
target_compile_options(recorder PRIVATE -O2 -fvisibility=hidden -fno-builtin -fno-sanitize=all)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(recorder PRIVATE -mprfchw)
endif()
target_link_options(recorder PRIVATE -Wl,-z,now -fno-sanitize=all)
target_link_libraries(recorder PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(recorder PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${BENCH_LIB})
install(TARGETS recorder DESTINATION ${BENCH_LIB})
