# These link only under Clang: see the asan preset.
add_custom_target(quire_fuzzers)
find_package(SPIRV-Tools REQUIRED)

# With KEEP_REFUSED, inputs that end in an error join the corpus.
function(quire_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer KEEP_REFUSED "" "SOURCES;USES")
  add_executable(quire_fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp ${fuzzer_SOURCES})
  target_compile_definitions(quire_fuzz_${name} PRIVATE QUIRE_KEEP_REFUSED=$<BOOL:${fuzzer_KEEP_REFUSED}>)
  target_link_libraries(quire_fuzz_${name} PRIVATE ${fuzzer_USES})
  target_link_options(quire_fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(quire_fuzzers quire_fuzz_${name})
endfunction()

quire_fuzzer(front_end KEEP_REFUSED SOURCES mutator.cpp USES quire_internals)
quire_fuzzer(passes SOURCES mutator.cpp USES quire_internals SPIRV-Tools)
quire_fuzzer(pipeline SOURCES mutator.cpp USES quire_internals)
quire_fuzzer(npy KEEP_REFUSED USES quire_npy)
