# What is installed besides the programs and libraries, and the Debian package of it all.
install(DIRECTORY allocators traces plot viewer recipes DESTINATION ${BENCH_SHARE}
        USE_SOURCE_PERMISSIONS PATTERN CMakeLists.txt EXCLUDE)
install(DIRECTORY include/ DESTINATION ${BENCH_INCLUDE})
install(FILES README.md CHANGELOG.md DESTINATION share/doc/malloc-bench)
install(DIRECTORY docs DESTINATION share/doc/malloc-bench PATTERN *.in EXCLUDE)
configure_file(docs/malloc-bench.1.in malloc-bench.1 @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/malloc-bench.1 DESTINATION share/man/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The malloc-bench maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Replays malloc, realloc and free traces on any malloc-lab mm.c or allocator\n\
library, checks every request, and measures utilization and throughput.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Allocators are compiled, and their faults traced to lines, when they are measured.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc, libc6-dev, make, binutils, gnuplot-nox | gnuplot")
if(BENCH_HAVE_M32)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", gcc-multilib")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "bubblewrap, gdb, fonts-liberation, libjemalloc2, \
libmimalloc2.0 | libmimalloc3, libtcmalloc-minimal4 | libtcmalloc-minimal4t64")
include(CPack)
