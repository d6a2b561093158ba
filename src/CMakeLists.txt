# One target a layer. A layer's include path holds its own folder and those of the layers that it
# names here, so it cannot include any other. Windows has no links, so headers forward instead.
function(quire_include_root name)
  set(include_root ${CMAKE_CURRENT_BINARY_DIR}/layers/${name})
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${name}/*.hpp)
  foreach(header IN LISTS headers)
    cmake_path(GET header PARENT_PATH folder)
    file(RELATIVE_PATH real ${include_root}/${folder} ${CMAKE_CURRENT_SOURCE_DIR}/${header})
    file(CONFIGURE OUTPUT ${include_root}/${header} CONTENT "#include \"${real}\"\n")
  endforeach()
  target_include_directories(quire_${name} PUBLIC ${include_root})
endfunction()

# The APIs' headers may be installed beside those of fmt, so all but two layers find these first.
set(no_gpu_api ${CMAKE_CURRENT_BINARY_DIR}/layers/no_gpu_api)
foreach(header webgpu.h wgpu.h webgpu/webgpu.h webgpu/wgpu.h vulkan/vulkan.h vulkan/vulkan.hpp
    vulkan/vulkan_core.h vulkan/vulkan_raii.hpp vk_mem_alloc.h vma/vk_mem_alloc.h)
  file(CONFIGURE OUTPUT ${no_gpu_api}/${header} CONTENT "#error only the backend may use a GPU's API\n")
endforeach()

function(quire_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES")
  list(TRANSFORM layer_SOURCES PREPEND ${name}/)
  list(TRANSFORM layer_USES PREPEND quire_)
  add_library(quire_${name} OBJECT ${layer_SOURCES})
  quire_include_root(${name})
  if(NOT name MATCHES "backend|interop")
    target_include_directories(quire_${name} PRIVATE ${no_gpu_api})
  endif()
  target_link_libraries(quire_${name} PUBLIC ${layer_USES})
  set(layers ${layers} quire_${name} PARENT_SCOPE)
endfunction()

set(quire_exports $<$<PLATFORM_ID:Windows>:QUIRE_API=__declspec\(dllexport\)>)

if(EMSCRIPTEN)
  set(platform web)
  set(support_sources parallel_web.cpp)
  set(backend_sources web/promise.cpp web/web.cpp)
else()
  set(platform native)
  if(WIN32)
    set(system windows)
  else()
    set(system posix)
  endif()
  # The command links it too.
  add_library(quire_os STATIC os/${system}/files.cpp os/${system}/process.cpp)
  quire_include_root(os)
  target_include_directories(quire_os PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(quire_os PRIVATE ${quire_exports})
  target_link_libraries(quire_os PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

  set(support_sources parallel_native.cpp process.cpp trace.cpp)
  set(doubles doubles.cpp)
  set(plan_of_parts division.cpp merging.cpp)
  set(api_of_parts parts.cpp)
  set(spirv_passes expansions.cpp indexed_values.cpp operand_shapes.cpp)
  set(spirv_writer
    spirv/binary.cpp spirv/declarations.cpp spirv/images.cpp spirv/instructions.cpp spirv/opcodes.cpp
    spirv/writer.cpp)
  set(backend_sources
    cuda/context.cpp cuda/driver.cpp
    native/background.cpp native/choice.cpp native/cpu_driver.cpp native/host.cpp native/memory.cpp
    native/one_at_a_time.cpp native/open.cpp native/stopwatch.cpp native/traced.cpp
    vulkan/adapters.cpp vulkan/allocator.cpp vulkan/backend.cpp vulkan/cuda_link.cpp
    vulkan/device.cpp vulkan/features.cpp vulkan/formats.cpp vulkan/hazards.cpp vulkan/images.cpp
    vulkan/instance.cpp vulkan/memory.cpp vulkan/pipelines.cpp vulkan/recorder.cpp
    vulkan/submitter.cpp)
  set(interop_sources cuda.cpp shared.cpp vulkan.cpp)
  set_source_files_properties(backend/vulkan/allocator.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  if(QUIRE_WEBGPU)
    list(APPEND backend_sources
      wgpu/adapters.cpp wgpu/compiler.cpp wgpu/encoder.cpp wgpu/library.cpp wgpu/textures.cpp
      wgpu/video_memory.cpp wgpu/wgpu.cpp)
    list(APPEND interop_sources webgpu.cpp)
  else()
    list(APPEND backend_sources wgpu/absent.cpp)
  endif()
endif()

quire_layer(support SOURCES formats.cpp half.cpp names.cpp ${support_sources})
quire_layer(ir USES support SOURCES
  builder.cpp constant.cpp edit.cpp link.cpp module.cpp operations.cpp overloads.cpp signature.cpp
  source.cpp text.cpp textures.cpp types.cpp validate.cpp words.cpp)
quire_layer(wgsl USES ir SOURCES
  diagnostics.cpp lower.cpp reflect.cpp
  check/access.cpp check/assignments.cpp check/attributes.cpp check/builtins.cpp check/calls.cpp
  check/constructors.cpp check/context.cpp check/cost.cpp check/directives.cpp
  check/entry_points.cpp check/expressions.cpp check/functions.cpp check/interface.cpp
  check/names.cpp check/notes.cpp check/operands.cpp check/predeclared.cpp check/reflection.cpp
  check/statements.cpp check/tolerated.cpp check/types.cpp check/variables.cpp
  constants/arguments.cpp constants/bits.cpp constants/convert.cpp constants/evaluate.cpp
  constants/floats.cpp constants/linear_algebra.cpp constants/literals.cpp constants/packing.cpp
  constants/value.cpp
  rules/aliasing.cpp rules/uniformity.cpp rules/uniformity_function.cpp rules/uniformity_graph.cpp
  rules/uniformity_message.cpp rules/uniformity_variables.cpp
  syntax/expression_parser.cpp syntax/lexer.cpp syntax/parser.cpp syntax/unicode.cpp)
quire_layer(analysis USES ir SOURCES
  accesses.cpp bounds.cpp cells.cpp effects.cpp facts.cpp filled.cpp footprint.cpp indices.cpp
  interval.cpp nesting.cpp turn.cpp variables.cpp
  ranges/inductions.cpp ranges/interval_set.cpp ranges/linear.cpp ranges/locals.cpp ranges/paths.cpp
  ranges/ranges.cpp ranges/terms.cpp ranges/trace.cpp ranges/values.cpp ranges/word_sets.cpp)
quire_layer(passes USES analysis SOURCES
  addresses.cpp arithmetic.cpp bindings.cpp builtins.cpp chains.cpp double_rounding.cpp driver.cpp
  entry.cpp flat_turn.cpp float_atomics.cpp guards.cpp indices.cpp inexact_operands.cpp interior.cpp
  multiply_adds.cpp naga.cpp note_taker.cpp overlap.cpp paging.cpp pieces.cpp pointers.cpp
  retype.cpp sanitizer.cpp shape.cpp
  sizes.cpp sweeps.cpp texels.cpp textures.cpp uniform_indices.cpp unroll.cpp unused.cpp
  workgroup_bools.cpp workgroup_memory.cpp wrapping_loops.cpp
  ${spirv_passes})
quire_layer(write USES ir SOURCES
  wgsl/declarations.cpp wgsl/expressions.cpp wgsl/inlining.cpp wgsl/names.cpp wgsl/writer.cpp
  ${spirv_writer})
quire_layer(compile USES wgsl passes write SOURCES program.cpp support.cpp ${doubles})
quire_layer(plan USES compile SOURCES
  addressing.cpp aliases.cpp caravan.cpp dispatches.cpp explain.cpp handles.cpp job.cpp listing.cpp
  notes.cpp pages.cpp pieces.cpp placement.cpp reach.cpp records.cpp residence.cpp routes.cpp slices.cpp
  steps.cpp streaming.cpp tailoring.cpp texels.cpp traps.cpp trip.cpp tuning.cpp warnings.cpp
  window.cpp ${plan_of_parts})

quire_layer(backend USES support SOURCES region.cpp webgpu_formats.cpp ${backend_sources})
quire_layer(runtime USES plan backend SOURCES
  runtime.cpp
  engine/${platform}.cpp engine/queue.cpp engine/scheduler.cpp
  job/conversions.cpp job/execute.cpp job/habit.cpp job/pace.cpp job/pipelines.cpp
  job/prepared.cpp job/printout.cpp job/speed.cpp job/summaries.cpp
  memory/pool.cpp memory/storage.cpp
  transfer/batches.cpp transfer/changes.cpp transfer/staging.cpp
  transfer/texels.cpp transfer/transfers.cpp transfer/triples.cpp)
quire_layer(api USES runtime SOURCES
  array.cpp device.cpp future.cpp kernel.cpp mirror.cpp sequence.cpp sharing.cpp texture.cpp
  timing.cpp ${api_of_parts})

quire_layer(primitives USES api SOURCES
  folds.cpp kernels.cpp levels.cpp moves.cpp operators.cpp padding.cpp recipe.cpp sorts.cpp
  streams.cpp tiles.cpp user_operators.cpp)

target_include_directories(quire_support PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(quire_support PUBLIC fmt::fmt-header-only)
target_compile_definitions(quire_support PUBLIC ${quire_exports})
target_include_directories(quire_ir SYSTEM PUBLIC ${QUIRE_UTFCPP_INCLUDE_DIR})
quire_embed(quire_compile compile/notes.wgsl)
quire_embed(quire_runtime runtime/job/fold.wgsl runtime/job/summary.wgsl runtime/long_loop.wgsl
  runtime/transfer/copy.wgsl runtime/transfer/patch.wgsl runtime/transfer/repitch.wgsl)

file(GLOB kernels CONFIGURE_DEPENDS primitives/*.wgsl)
quire_embed(quire_primitives ${kernels})

if(EMSCRIPTEN)
  add_library(quire STATIC)
  set(glue ${CMAKE_CURRENT_SOURCE_DIR}/backend/web/gpu.js)
  target_compile_options(quire_support PUBLIC -fwasm-exceptions)
  target_compile_options(quire PUBLIC -fwasm-exceptions)
  target_link_options(quire INTERFACE -fwasm-exceptions -lembind --pre-js=${glue}
    -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=2MB -sEXPORTED_RUNTIME_METHODS=HEAPU8)
  set_target_properties(quire PROPERTIES INTERFACE_LINK_DEPENDS ${glue})
else()
  if(SKBUILD)
    # A wheel has one module, so that it can hold the C++ runtime too.
    add_library(quire STATIC)
    target_compile_definitions(quire INTERFACE ${quire_exports})
  else()
    add_library(quire SHARED)
  endif()
  quire_embed(quire_compile compile/doubles.wgsl)
  quire_embed(quire_backend backend/cuda/strided_copy.ptx)
  target_link_libraries(quire_support PUBLIC quire_os PRIVATE Taskflow::Taskflow Threads::Threads)
  # Before glibc 2.34, a program that calls quire from its own threads would have to name this.
  target_link_libraries(quire INTERFACE $<$<PLATFORM_ID:Linux>:pthread>)
  target_link_libraries(quire_write PRIVATE SPIRV-Headers::SPIRV-Headers)
  quire_layer(interop USES api SOURCES ${interop_sources})
  foreach(layer backend interop)
    target_include_directories(quire_${layer} SYSTEM PRIVATE ${QUIRE_VULKAN_INCLUDE_DIR}
      ${QUIRE_VMA_INCLUDE_DIR} $<$<BOOL:${QUIRE_WEBGPU}>:${QUIRE_WGPU_INCLUDE_DIR}>)
  endforeach()
  target_compile_definitions(quire_backend PRIVATE QUIRE_PRIVATE_FOLDER="../${quire_private_dir}"
    QUIRE_LAVAPIPE_FILE="${quire_lavapipe_file}")
  if(QUIRE_WEBGPU)
    target_compile_definitions(quire_backend PRIVATE QUIRE_WGPU_FILE="${quire_wgpu_file}")
  endif()
endif()
add_library(quire::quire ALIAS quire)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/quire/*.hpp)
target_sources(quire PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include FILES ${headers})
target_compile_features(quire PUBLIC cxx_std_20)
target_link_libraries(quire PRIVATE ${layers})
target_compile_options(quire INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/Zc:preprocessor>)
# A release keeps programs' sources working, but may lay its structs out anew.
set_target_properties(quire PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# What the front ends link: the public interface, and conversions that are built on it.
add_library(quire_convert STATIC EXCLUDE_FROM_ALL
  convert/bind.cpp convert/converter.cpp convert/device_arrays.cpp convert/images.cpp
  convert/pack.cpp convert/scalars.cpp convert/sizes.cpp)
quire_include_root(convert)
target_include_directories(quire_convert PUBLIC ${no_gpu_api} ${CMAKE_CURRENT_BINARY_DIR}/layers/support)
target_link_libraries(quire_convert PUBLIC quire::quire fmt::fmt-header-only)

# For tests and benchmarks that look inside.
add_library(quire_internals STATIC EXCLUDE_FROM_ALL)
target_link_libraries(quire_internals PUBLIC ${layers})
