# The part of ./dev that builds for other systems from Linux. docs/platforms.md says what that shows.

# conda-forge has no GoogleTest for these compilers, so Debian's sources are built.
# use_googletest PORT PREFIX
use_googletest() {
  [[ ! -d $2/lib/cmake/GTest ]] || return 0
  need_debian /usr/src/googletest googletest
  cmake -S /usr/src/googletest -B "build/googletest-$1" -G Ninja --toolchain "$root/ports/$1.cmake" \
    --install-prefix "$2" --log-level=WARNING -Wno-deprecated -DCMAKE_INSTALL_LIBDIR=lib \
    -DCMAKE_INSTALL_MESSAGE=NEVER
  cmake --build "build/googletest-$1" --target install
}

use_wine() {
  need_debian /usr/bin/wine wine wine64
  need_debian /usr/bin/xvfb-run xvfb xauth
  export WINEPREFIX=$root/.env/wine WINEDEBUG=-all
  # Wine's own C runtime lacks functions that NumPy calls, so Python's is taken where there is one.
  export WINEDLLOVERRIDES='mscoree,mshtml=;ucrtbase=n,b'
  [[ -d $WINEPREFIX ]] || wine winecfg -v win10
}

test_windows() {
  environment mingw ports/mingw.yml
  environment windows ports/windows.yml win-64
  use_wine
  use_googletest windows "$root/.env/windows/Library"
  build windows quire_command quire_core quire_example_first \
    quire_{language,job_table,kernel,array,texture,frame}_tests
  for folder in build/windows/{bin,python/quire}; do
    cp -u .env/mingw/x86_64-w64-mingw32/lib/lib{stdc++-6,gcc_s_seh-1}.dll \
      .env/windows/Library/bin/{libwinpthread-1,libpng16,zlib}.dll "$folder"
  done
  # Wine reaches Vulkan only with a display. lavapipe's kernels call what the process has loaded,
  # and Wine's has no libm. The first program starts Wine's services, which keep its output open.
  LD_PRELOAD='libm.so.6 libgcc_s.so.1' on_lavapipe xvfb-run -a sh -ec '
    wine cmd /c exit >/dev/null 2>&1
    ctest --test-dir build/windows --output-on-failure --parallel 2 --tests-regex "_tests|example_first"
    pytest tests/ports/test_windows.py'
}

# Debian's Mesa for arm64, unpacked where the emulator looks. The host's apt is left as it is.
use_arm_system() {
  local system=$root/.env/arm-system mirror
  [[ ! -d $system/root ]] || return 0
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | head -n 1)
  [[ -n $mirror ]] || die "the driver for Arm is taken from the sources of Debian 12"
  mkdir -p "$system"/{lists/partial,cache/archives/partial,empty}
  touch "$system/status"
  printf "deb $mirror %s main\n" bookworm bookworm-backports >"$system/sources.list"
  local apt=(apt-get -qq -oAPT::Architecture{,s}=arm64 -o Debug::NoLocking=1 -o "Dir::Cache=$system/cache"
    -oDir::State::{"Lists=$system/lists","status=$system/status"}
    -oDir::Etc::{"SourceList=$system/sources.list","SourceParts=$system/empty"})
  "${apt[@]}" update
  "${apt[@]}" install --download-only --no-install-recommends -t bookworm-backports mesa-vulkan-drivers libvulkan1
  for package in "$system"/cache/archives/*.deb; do dpkg-deb -x "$package" "$system/unpacked"; done
  mv "$system/unpacked" "$system/root"
}

test_ports() {
  environment ports ports/compilers.yml
  environment macos ports/libraries.yml osx-arm64
  ZIG_GLOBAL_CACHE_DIR=$root/.env/zig-cache build macos
  pytest tests/ports/test_macos.py

  environment arm ports/libraries.yml linux-aarch64
  use_arm_system
  use_googletest arm "$root/.env/arm"
  build arm quire_{language,job_table}_tests
  VK_DRIVER_FILES=$root/.env/arm-system/root/usr/share/vulkan/icd.d/lvp_icd.json \
    ctest --test-dir build/arm --output-on-failure --parallel 2 --tests-regex '(language|job_table)_tests'
}
