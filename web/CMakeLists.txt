# Without code for Node, which bundlers would stumble on. load.ts hands over the wasm.

set(module_options -Wno-version-check -sEXPORT_ES6  -sENVIRONMENT=web,worker
  -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0)

add_executable(quire_core src/bindings.cpp)
target_link_libraries(quire_core PRIVATE quire_convert)
target_link_options(quire_core PRIVATE ${module_options} --profiling-funcs)
set_target_properties(quire_core PROPERTIES OUTPUT_NAME core)

# In the order of their names, functions that are alike fall within gzip's window, which saves 3%.
find_program(QUIRE_WASM_OPT wasm-opt HINTS $ENV{EM_BINARYEN_ROOT}/bin REQUIRED
  NO_CMAKE_FIND_ROOT_PATH)
set(wasm $<TARGET_FILE_DIR:quire_core>/core.wasm)
add_custom_command(TARGET quire_core POST_BUILD VERBATIM COMMAND
  ${QUIRE_WASM_OPT} --all-features --reorder-functions-by-name --strip-debug ${wasm} -o ${wasm})

add_executable(quire_example_portable ../examples/portable.cpp)
target_link_libraries(quire_example_portable PRIVATE quire::quire)
# Optimising the whole program for size would take minutes, and this one is only a test.
target_link_options(quire_example_portable PRIVATE ${module_options} -O0)
set_target_properties(quire_example_portable PROPERTIES OUTPUT_NAME portable)
