# The program that confines itself and then becomes another. It is never sanitized.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(confine ${sources})
target_include_directories(confine PRIVATE ..)
target_link_libraries(confine PRIVATE seccomp)
set_target_properties(confine PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${BENCH_LIB})
install(TARGETS confine DESTINATION ${BENCH_LIB})
